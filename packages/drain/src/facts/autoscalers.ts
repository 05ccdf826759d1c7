import type { V1Node } from '@kubernetes/client-node';

const REMOVAL_TAINTS = ['karpenter.sh/disrupted', 'ToBeDeletedByClusterAutoscaler'];

/** An autoscaler or a person has begun to delete it. It takes no pods, and those that it has will go. */
export function isBeingRemoved({ metadata, spec }: V1Node): boolean {
  return (
    Boolean(metadata?.deletionTimestamp) ||
    (spec?.taints ?? []).some(({ key }) => REMOVAL_TAINTS.includes(key))
  );
}

/** Whether the node carries a mark of Karpenter or cluster-autoscaler. */
export function isAutoscaled({ metadata, spec }: V1Node): boolean {
  return (
    metadata?.labels?.['karpenter.sh/nodepool'] !== undefined ||
    (spec?.taints ?? []).some(({ key }) => key.endsWith('ClusterAutoscaler'))
  );
}
