import type { V1PolicyRule } from '@kubernetes/client-node';
import { AUTOSCALER_STATUS } from '../placement/read-cluster.ts';
import { PLACEMENT, type RulesOptions, toRules } from '../rbac.ts';
import type { PlanDrainOptions } from './plan-options.ts';

/** The rules of a ClusterRole for `planDrain` and `planDrains`. Unless an option asks for a dry run, they only read. */
export function planRbacRules(
  options: Pick<RulesOptions, 'checkAdmission'> & Pick<PlanDrainOptions, 'serverDryRun'> = {},
): V1PolicyRule[] {
  const rules = toRules([
    PLACEMENT,
    {
      nodes: 'get',
      services: 'list',
      'deployments.apps': 'list',
      'daemonsets.apps': 'list',
      'poddisruptionbudgets.policy': 'list',
      'leases.coordination.k8s.io': 'list',
    },
    options.checkAdmission && { pods: 'create' },
    options.serverDryRun && { 'pods/eviction': 'create' },
  ]);
  return [
    ...rules,
    { apiGroups: [''], resources: ['configmaps'], resourceNames: [AUTOSCALER_STATUS.name], verbs: ['get'] },
  ];
}
