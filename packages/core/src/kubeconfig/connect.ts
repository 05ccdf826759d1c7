import { createClient } from '../client/create-client.ts';
import type { KubeClient } from '../client/kube-client.ts';
import type { ClientOptions } from '../client/requester.ts';
import { checkChoice } from '../errors/arguments.ts';
import { quote } from '../errors/text.ts';
import { checkContext, type CurrentContext } from './check-context.ts';
import { ContextConfig } from './context-config.ts';
import { type KubeconfigOptions, loadEntries } from './load-entries.ts';

export interface ConnectOptions extends KubeconfigOptions, ClientOptions {}

/** A client that knows which context it uses. */
export interface ConnectedClient extends KubeClient {
  readonly context: {
    readonly name: string;
    readonly server: string;
    /** The context's or the pod's namespace, or else `default`. No call uses it unless you pass it. */
    readonly namespace: string;
    /** True if the client acts as the ServiceAccount of the pod that it runs in. */
    readonly inCluster: boolean;
  };
}

const OPTIONS: Record<keyof ConnectOptions, true> = {
  path: true,
  context: true,
  impersonate: true,
  timeoutMs: true,
  maxRetries: true,
  maxConnections: true,
  userAgent: true,
  onWarning: true,
  logger: true,
};

/**
 * A client for the cluster that kubectl would reach, as the same user. It reads `path`, or else the files in
 * `KUBECONFIG`, or else `~/.kube/config`. In a pod that has none of these, it uses the pod's ServiceAccount.
 * It sends no request, and does not load client-node.
 *
 * Rejects if there is no configuration, or if the chosen context is incomplete. For a SOCKS proxy or an
 * `auth-provider` other than `oidc` it rejects with the code `ENEEDSCLIENTNODE`: use `loadKubeConfig` there.
 *
 * @example
 * const client = await connect({ context: 'staging' });
 * const { items } = await client.list(Pods, { namespace: 'shop', labelSelector: 'app=web' });
 */
export async function connect(options: ConnectOptions = {}): Promise<ConnectedClient> {
  // A misspelt option would mean another cluster, or another user.
  if (typeof options === 'object')
    for (const name in options) checkChoice('An option of connect', name, Object.keys(OPTIONS));
  const entries = await loadEntries(options);
  const current = checkContext(entries);
  const unsupported = partForClientNode(current);
  if (unsupported) {
    const message = `connect does not support ${unsupported}. Install @kubernetes/client-node, and use createClient(await loadKubeConfig()).`;
    throw Object.assign(new Error(message), { code: 'ENEEDSCLIENTNODE' });
  }
  const { context, cluster, user } = current;
  return Object.assign(createClient(new ContextConfig(cluster, user), options), {
    context: {
      name: context.name,
      server: cluster.server,
      namespace: context.namespace ?? 'default',
      inCluster: entries.inCluster ?? false,
    },
  });
}

function partForClientNode({ cluster, user }: CurrentContext): string | undefined {
  if (/^socks/i.test(cluster.proxyUrl ?? ''))
    return `the SOCKS proxy in ${cluster.proxyFromEnvironment ? 'HTTPS_PROXY or HTTP_PROXY' : "the cluster's proxy-url"}`;
  const provider = user.authProvider?.name;
  return provider && provider !== 'oidc' ? `the auth-provider ${quote(provider)}` : undefined;
}
