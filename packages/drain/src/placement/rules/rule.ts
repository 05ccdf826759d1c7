import type { Cluster, Node, PodShape, Resident } from '../cluster/cluster.ts';

/** Why a node rejects a pod, in the scheduler's words, or `undefined` if it does not. */
export type Filter = (node: Node) => string | readonly string[] | undefined;

/**
 * Pods that come and go during a drain. Given these, a rule passes a node if any timing of their moves could let
 * the pod in, so a failure is certain.
 */
export interface Movers {
  /** Pods of other workloads, which may end up anywhere. */
  readonly others: readonly PodShape[];
  /** Originals of the pod's own workload, which may not have left yet. */
  readonly siblings: readonly Resident[];
  /** How many of the siblings can still be running when the pod is scheduled. */
  readonly maxRunning: number;
}

/** Prepares a filter for one pod, or nothing if the rule does not concern it. */
export type Rule = (pod: PodShape, cluster: Cluster, movers?: Movers) => Filter | undefined;
