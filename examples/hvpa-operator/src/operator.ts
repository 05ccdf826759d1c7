import { loadManifests } from '@keelson/apiclient';
import {
  DaemonSets,
  Deployments,
  Nodes,
  ReplicaSets,
  ReplicationControllers,
  StatefulSets,
} from '@keelson/core';
import { HvpaReconciler } from '@keelson/hvpa';
import type { Operator } from '@keelson/runtime';

const TARGETS = [Deployments, StatefulSets, ReplicaSets, DaemonSets, ReplicationControllers];
const crds = await loadManifests(new URL('../crds', import.meta.resolve('@keelson/hvpa')));

export function hvpaOperator({
  enableDetailedMetrics = false,
}: { enableDetailedMetrics?: boolean } = {}): Operator {
  return {
    name: 'hvpa-controller',
    crds,
    rules: [
      ...TARGETS.map((resource) => ({ resource, verbs: ['get', 'update'] })),
      // To learn whether an eviction was for lack of memory.
      { resource: Nodes, verbs: ['get'] },
    ],
    setup(manager) {
      // Told the HPA's version, the reconciler asks the cluster nothing, and adds its controller at once.
      const options = { client: manager.client, enableDetailedMetrics, isAutoscalingV2Enabled: true };
      void new HvpaReconciler(options).setupWithManager(manager);
    },
  };
}

export const operator: Operator = hvpaOperator();
