import type { Cluster, Context, User } from '@kubernetes/client-node';

/** A user's `exec` section, as the file spells it. */
export interface ExecConfig {
  command: string;
  apiVersion?: string | undefined;
  args?: readonly string[] | null | undefined;
  env?: readonly { name: string; value: string }[] | null | undefined;
  installHint?: string | undefined;
  interactiveMode?: string | undefined;
  provideClusterInfo?: boolean | undefined;
}

/** client-node's model, with the fields that it drops. */
export interface ClusterEntry extends Cluster {
  readonly disableCompression?: boolean;
  /** The cluster's extension for exec plugins. */
  readonly execConfig?: unknown;
  /** True if `proxyUrl` comes from `HTTPS_PROXY` or `HTTP_PROXY`, and not from the file. */
  readonly proxyFromEnvironment?: boolean;
}

/** client-node's model, with the fields that it drops. */
export interface UserEntry extends User {
  readonly exec?: ExecConfig | null;
  readonly authProvider?: { name?: string; config?: Record<string, unknown> } | null;
  /** The kubeconfig that defines this user. Only our own loader sets it. */
  readonly definedIn?: string;
  readonly tokenFile?: string;
  readonly impersonateUid?: string;
  readonly impersonateGroups?: readonly string[];
  readonly impersonateExtra?: Readonly<Record<string, readonly string[]>>;
}

export interface Entries {
  clusters: ClusterEntry[];
  users: UserEntry[];
  contexts: Context[];
  currentContext: string;
  /** True if the entries describe the pod's ServiceAccount. */
  inCluster?: boolean;
}
