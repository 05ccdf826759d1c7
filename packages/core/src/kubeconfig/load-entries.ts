import { quote } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import type { ClusterEntry, Entries } from './entries.ts';
import { proxyFromEnvironment } from './environment-proxy.ts';
import { findEntries } from './find-entries.ts';

export interface KubeconfigOptions {
  /** The only file to read, as with kubectl's `--kubeconfig`. It must exist. */
  path?: string | undefined;
  /** The context to use in place of the current one, as with kubectl's `--context`. */
  context?: string | undefined;
  /** Acts as another user, as with kubectl's `--as`, `--as-group` and `--as-uid`. */
  impersonate?: Impersonation | undefined;
}

interface Impersonation {
  user: string;
  groups?: readonly string[] | undefined;
  uid?: string | undefined;
}

/** What this process's kubeconfig files, environment or pod say, with the options laid over it. */
export async function loadEntries(options: KubeconfigOptions): Promise<Entries> {
  checkOptions(options);
  const entries = await findEntries(options, {
    environment: process.env,
    homeFolder: () => process.getBuiltinModule('node:os').homedir(),
    serviceAccountFolder: '/var/run/secrets/kubernetes.io/serviceaccount',
  });
  const users = options.impersonate ? impersonating(entries, options.impersonate) : entries.users;
  return { ...entries, clusters: entries.clusters.map(withProxy), users };
}

function checkOptions(options: unknown): void {
  if (!isRecord(options))
    throw new TypeError(`The options must be { path, context }, but are of the type ${typeof options}.`);
  for (const name of ['path', 'context']) {
    if (options[name] !== undefined && typeof options[name] !== 'string')
      throw new TypeError(`${name} must be a string, but is ${quote(options[name])}.`);
  }
  if (options['impersonate'] !== undefined && !isImpersonation(options['impersonate']))
    throw new TypeError('impersonate must be { user, groups?, uid? }, with names that are not empty.');
}

/** An empty name is refused: the server would ignore it, and act with the caller's own rights. */
function isImpersonation(value: unknown): boolean {
  const { user, groups = [], uid = user } = isRecord(value) ? value : {};
  return (
    Array.isArray(groups) && [user, uid, ...groups].every((name) => typeof name === 'string' && name.trim())
  );
}

/** As in kubectl, each option replaces only its own field. A context may name a user that no file defines. */
function impersonating({ users, contexts }: Entries, { user, groups, uid }: Impersonation): Entries['users'] {
  const byName = new Map(
    [...contexts.map((context) => ({ name: context.user })), ...users].map((entry) => [entry.name, entry]),
  );
  return [...byName.values()].map((entry) => ({
    ...entry,
    impersonateUser: user,
    ...(groups?.length && { impersonateGroups: groups }),
    ...(uid && { impersonateUid: uid }),
  }));
}

function withProxy(cluster: ClusterEntry): ClusterEntry {
  if (cluster.proxyUrl || !URL.canParse(cluster.server)) return cluster;
  const proxyUrl = proxyFromEnvironment(new URL(cluster.server), process.env);
  return proxyUrl ? { ...cluster, proxyUrl, proxyFromEnvironment: true } : cluster;
}
