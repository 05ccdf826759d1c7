import { parseSelector, type Resource } from '@keelson/core';
import { recordAt, valueAt, type Wire, withFields } from '../../wire.ts';

/** A custom resource's CRD may put its replicas anywhere, so only these kinds' scale can be worked out. */
export function hasKnownScale({ apiVersion, kind }: Resource): boolean {
  return apiVersion === 'apps/v1'
    ? /^(Deployment|ReplicaSet|StatefulSet)$/.test(kind)
    : apiVersion === 'v1' && kind === 'ReplicationController';
}

export function scaleOf(workload: Wire): Wire {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = recordAt(workload, 'metadata');
  const selector = recordAt(workload, 'spec', 'selector');
  return {
    apiVersion: 'autoscaling/v1',
    kind: 'Scale',
    metadata: withFields({}, { name, namespace, uid, resourceVersion, creationTimestamp }),
    spec: { replicas: valueAt(workload, 'spec', 'replicas') ?? 1 },
    status: {
      replicas: valueAt(workload, 'status', 'replicas') ?? 0,
      selector: parseSelector(
        workload['apiVersion'] === 'v1' ? { matchLabels: selector as Record<string, string> } : selector,
      ).toString(),
    },
  };
}

export function withScale(workload: Wire, scale: Wire): Wire {
  return {
    ...workload,
    spec: { ...recordAt(workload, 'spec'), replicas: valueAt(scale, 'spec', 'replicas') ?? 0 },
  };
}
