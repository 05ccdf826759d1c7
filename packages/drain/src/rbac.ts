import type { V1PolicyRule } from '@kubernetes/client-node';
import { getOrCreate } from './facts/get-or-create.ts';
import { checkDrainOptions, type DrainOptions } from './options.ts';

/** Resources as RBAC errors name them, such as `replicasets.apps`, each with its verbs. */
export type Rights = Record<string, string>;

const EVICT: Rights = {
  nodes: 'get list watch patch',
  pods: 'get list watch',
  'pods/eviction': 'create',
  'daemonsets.apps': 'get',
  'jobs.batch': 'get',
  'poddisruptionbudgets.policy': 'list watch',
};

const WORKLOADS: Rights = {
  'deployments.apps': 'get',
  'replicasets.apps': 'get',
  'statefulsets.apps': 'get',
  replicationcontrollers: 'get',
};

const SURGE: Rights = { pods: 'patch', persistentvolumeclaims: 'get', services: 'list' };

/** What decides whether a replacement has a place, in a drain and in its plan. */
export const PLACEMENT: Rights = {
  nodes: 'list',
  pods: 'list',
  namespaces: 'list',
  resourcequotas: 'list',
  replicationcontrollers: 'list',
  persistentvolumeclaims: 'list',
  persistentvolumes: 'list',
  'daemonsets.apps': 'list',
  'deployments.apps': 'list',
  'replicasets.apps': 'list',
  'statefulsets.apps': 'list',
  'jobs.batch': 'list',
  'storageclasses.storage.k8s.io': 'list',
  'csinodes.storage.k8s.io': 'list',
  'csidrivers.storage.k8s.io': 'list',
  'csistoragecapacities.storage.k8s.io': 'list',
  'volumeattachments.storage.k8s.io': 'list',
};

export interface RulesOptions extends DrainOptions {
  /** Adds the right to create pods, with which a dry run shows whether a replacement would be admitted. */
  checkAdmission?: boolean | undefined;
}

/**
 * The rules of a ClusterRole for `drainNode`, `drainStep`, `moveStep` and `uncordonNode` with these options.
 *
 * @example
 * await client.create(ClusterRoles, { metadata: { name: 'drainer' }, rules: drainRbacRules({ conditions: true }) });
 */
export function drainRbacRules(options: RulesOptions = {}): V1PolicyRule[] {
  return toRules(drainRights(options));
}

export function drainRights(options: RulesOptions): (Rights | false | undefined)[] {
  checkDrainOptions(options);
  const { surge, allowDowntime, waitForReplacements, reportReplacements, rules = [] } = options;
  const keepsWorkloadsUp = surge !== false || allowDowntime !== 'lasting';
  const selectsNamespaces = rules.some(({ spec }) =>
    spec?.pods?.some(({ namespaceSelector }) => namespaceSelector),
  );
  return [
    EVICT,
    (keepsWorkloadsUp || waitForReplacements || reportReplacements) && WORKLOADS,
    keepsWorkloadsUp && PLACEMENT,
    surge !== false && SURGE,
    options.checkAdmission && { pods: 'create' },
    options.deleteAfterMs !== undefined && { pods: 'delete' },
    options.conditions && { 'nodes/status': 'patch' },
    selectsNamespaces && { namespaces: 'get' },
    options.waitForVolumeDetach && {
      'volumeattachments.storage.k8s.io': 'list watch',
      persistentvolumeclaims: 'get',
      persistentvolumes: 'get',
    },
  ];
}

/** One rule for the resources of a group that need the same verbs. */
export function toRules(parts: readonly (Rights | false | undefined)[]): V1PolicyRule[] {
  const verbsOf = new Map<string, string[]>();
  for (const [name, verbs] of parts.flatMap((part) => Object.entries(part || {})))
    getOrCreate(verbsOf, name, () => []).push(...verbs.split(' '));
  const rules = new Map<string, Required<Pick<V1PolicyRule, 'apiGroups' | 'resources' | 'verbs'>>>();
  for (const [name, all] of verbsOf) {
    const [resource = '', ...group] = name.split('.');
    const [apiGroups, verbs] = [[group.join('.')], [...new Set(all)].sort()];
    getOrCreate(rules, JSON.stringify([apiGroups, verbs]), () => ({
      apiGroups,
      resources: [],
      verbs,
    })).resources.push(resource);
  }
  return [...rules.values()];
}
