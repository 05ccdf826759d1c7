import type { V1PolicyRule } from '@kubernetes/client-node';
import { drainRights, type RulesOptions, toRules } from '../rbac.ts';
import { type DrainNodesOptions, waitsForVolumes } from './options.ts';

/**
 * The rules for `drainNodes` with these options: `cluster` for a ClusterRole, and `records` for a Role in
 * `recordNamespace`.
 *
 * @example
 * const { cluster, records } = runRbacRules({ onDrained: reboot });
 */
export function runRbacRules(
  options: RulesOptions & Partial<DrainNodesOptions> = {},
): Record<'cluster' | 'records', V1PolicyRule[]> {
  // Settling reads what the wait for replacements reads.
  const waitForReplacements = options.waitForReplacements || options.settle !== false;
  return {
    cluster: toRules(
      drainRights({ ...options, waitForReplacements, waitForVolumeDetach: waitsForVolumes(options) }),
    ),
    records: toRules([{ 'leases.coordination.k8s.io': 'get list create update delete' }]),
  };
}
