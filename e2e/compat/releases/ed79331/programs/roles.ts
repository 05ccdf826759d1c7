// The rights that this release's READMEs ask for, and no more.
import type { V1PolicyRule } from '@kubernetes/client-node';

const allow = (group: string, resources: string, verbs: string): V1PolicyRule => ({
  apiGroups: [group],
  resources: resources.split(' '),
  verbs: verbs.split(' '),
});

const drainNode = [
  allow('', 'nodes', 'get patch'),
  allow('', 'pods', 'get list watch'),
  allow('', 'pods/eviction', 'create'),
  allow('apps', 'daemonsets', 'get'),
];
const surgeReads = [
  allow('apps', 'replicasets', 'get list watch'),
  allow('apps', 'deployments', 'get'),
  allow('', 'persistentvolumeclaims', 'get'),
  allow('', 'services', 'list'),
  allow('policy', 'poddisruptionbudgets', 'list'),
];
const planDrain = [
  allow('', 'nodes', 'get'),
  allow('apps', 'daemonsets', 'get'),
  allow('', 'pods', 'list'),
  allow('policy', 'poddisruptionbudgets', 'list'),
];

export const ROLES = {
  drainNode,
  surge: [...drainNode, ...surgeReads, allow('', 'pods', 'patch')],
  deleteAfterMs: [...drainNode, allow('', 'pods', 'delete')],
  waitsAndConditions: [
    ...drainNode,
    allow('storage.k8s.io', 'volumeattachments', 'list watch'),
    allow('', 'persistentvolumeclaims persistentvolumes', 'get'),
    allow('apps', 'replicasets statefulsets', 'get list watch'),
    allow('', 'replicationcontrollers', 'get list watch'),
    allow('', 'nodes/status', 'patch'),
  ],
  drainNodes: [...drainNode, allow('', 'nodes', 'list watch')],
  planDrain,
  planSurge: [...planDrain, ...surgeReads],
  uncordonNode: [allow('', 'nodes', 'get patch'), allow('', 'pods', 'list')],
  drainHelper: [
    allow('', 'nodes', 'get patch'),
    allow('', 'pods', 'list'),
    allow('', 'pods/eviction', 'create'),
    allow('apps', 'daemonsets', 'get'),
  ],
  patchNodes: [allow('', 'nodes', 'get patch')],
  updateNodes: [allow('', 'nodes', 'get update')],
  nodeConditions: [allow('', 'nodes', 'get'), allow('', 'nodes/status', 'patch')],
  createOrUpdate: [allow('', 'configmaps', 'get create update')],
  createOrRetain: [allow('', 'configmaps', 'get create')],
  apply: [allow('', 'configmaps secrets', 'get create patch')],
  waitFor: [allow('', 'configmaps', 'list watch')],
  dryRun: [allow('', 'configmaps', 'get')],
  claim: [allow('', 'pods', 'get patch'), allow('', 'configmaps', 'get')],
  getActivePods: [allow('', 'pods', 'list')],
  operator: [
    allow('', 'services', 'get list watch patch'),
    allow('', 'services/status', 'update'),
    allow('', 'configmaps', 'list watch create'),
    allow('', 'events', 'create patch'),
    allow('coordination.k8s.io', 'leases', 'get create update'),
  ],
  hvpa: [
    allow('autoscaling.k8s.io', 'hvpas', 'get list watch'),
    allow('autoscaling.k8s.io', 'hvpas/status', 'update'),
    allow('autoscaling.k8s.io', 'verticalpodautoscalers', 'get list watch create update patch delete'),
    allow('autoscaling', 'horizontalpodautoscalers', 'get list watch create update patch delete'),
    allow('apps', 'deployments', 'get update'),
    allow('', 'pods', 'list watch'),
    allow('', 'nodes', 'get'),
  ],
};
