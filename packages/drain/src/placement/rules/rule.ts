import type { Cluster, Node, PodShape, Resident } from '../cluster/cluster.ts';
import type { PodQuery } from '../cluster/pod-query.ts';

/** Why a node rejects a pod, in the scheduler's words, or `undefined` if it does not. */
export type Filter = (node: Node) => string | readonly string[] | undefined;

/**
 * Pods that come and go during a drain. Given these, a rule passes a node if any timing of their moves could let
 * the pod in, so a failure is certain.
 */
export interface Movers {
  /** Whether a pod of another workload matches. It may end up anywhere. */
  readonly hasOther: (query: PodQuery) => boolean;
  /** Originals of the pod's own workload, which may not have left yet. */
  readonly siblings: readonly Resident[];
  /** How many of the siblings can still be running when the pod is scheduled. */
  readonly maxRunning: number;
}

/** Prepares a filter for one pod, or nothing if the rule does not concern it. */
export type Rule = (pod: PodShape, cluster: Cluster, movers?: Movers) => Filter | undefined;
