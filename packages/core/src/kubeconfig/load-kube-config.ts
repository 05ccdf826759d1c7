import type { KubeConfig } from '@kubernetes/client-node';
import { quote } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import { checkContext } from './check-context.ts';
import type { ClusterEntry } from './entries.ts';
import { proxyFromEnvironment } from './environment-proxy.ts';
import { findEntries } from './find-entries.ts';
import { followKubectl } from './follow-kubectl.ts';
import { importClientNode } from '../import-commonjs.ts';

export interface LoadKubeConfigOptions {
  /** The only file to read, as with kubectl's `--kubeconfig`. It must exist. */
  path?: string | undefined;
  /** The context to use in place of the current one, as with kubectl's `--context`. */
  context?: string | undefined;
}

/**
 * Loads client-node's `KubeConfig` as kubectl would, so that it reaches the same cluster as the same user. It reads
 * `path`, or else the files in `KUBECONFIG` (the first to define a name wins), or else `~/.kube/config`. In a pod
 * that has none of these, it uses the pod's ServiceAccount. This call loads client-node.
 *
 * Rejects if there is no configuration, or if the chosen context is incomplete or uses an unsupported field.
 *
 * @example
 * const client = createClient(await loadKubeConfig({ context: 'staging' }));
 */
export async function loadKubeConfig(options: LoadKubeConfigOptions = {}): Promise<KubeConfig> {
  checkOptions(options);
  const entries = await findEntries(options, {
    environment: process.env,
    homeFolder: () => process.getBuiltinModule('node:os').homedir(),
    serviceAccountFolder: '/var/run/secrets/kubernetes.io/serviceaccount',
  });
  const { KubeConfig } = await importClientNode();
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromOptions({ ...entries, clusters: entries.clusters.map(withProxy) });
  followKubectl(kubeConfig);
  checkContext(kubeConfig);
  return kubeConfig;
}

function checkOptions(options: unknown): void {
  if (!isRecord(options))
    throw new TypeError(`loadKubeConfig takes { path, context }, but got ${typeof options}.`);
  for (const name of ['path', 'context']) {
    if (options[name] !== undefined && typeof options[name] !== 'string')
      throw new TypeError(`${name} must be a string, but is ${quote(options[name])}.`);
  }
}

function withProxy(cluster: ClusterEntry): ClusterEntry {
  if (cluster.proxyUrl || !URL.canParse(cluster.server)) return cluster;
  const proxyUrl = proxyFromEnvironment(new URL(cluster.server), process.env);
  return proxyUrl ? { ...cluster, proxyUrl, proxyFromEnvironment: true } : cluster;
}
