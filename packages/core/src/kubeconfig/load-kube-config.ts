import type { KubeConfig } from '@kubernetes/client-node';
import { importClientNode } from '../import-client-node.ts';
import { checkContext } from './check-context.ts';
import { followKubectl } from './follow-kubectl.ts';
import { type KubeconfigOptions, loadEntries } from './load-entries.ts';

/**
 * Loads client-node's `KubeConfig` from where `connect` looks, so that client-node's own classes reach the same
 * cluster as the same user as kubectl. This call loads client-node, and needs version 1 or later.
 *
 * Rejects if there is no configuration, or if the chosen context is incomplete or uses an unsupported field.
 *
 * @example
 * const watch = new Watch(await loadKubeConfig({ context: 'staging' }));
 */
export async function loadKubeConfig(options: KubeconfigOptions = {}): Promise<KubeConfig> {
  const entries = await loadEntries(options);
  checkContext(entries);
  const { KubeConfig } = await importClientNode('loadKubeConfig');
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromOptions(entries);
  followKubectl(kubeConfig);
  return kubeConfig;
}
