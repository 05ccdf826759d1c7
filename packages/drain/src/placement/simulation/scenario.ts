import type { V1Pod } from '@kubernetes/client-node';

/** One pod that leaves its node. */
export interface Move {
  /** The same object as in the snapshot. */
  readonly pod: V1Pod;
  /** What its controller will create, if anything. Pods that are interchangeable share one object. */
  readonly replacement?: V1Pod | undefined;
  /** Its replacement starts first. If that cannot be, it is evicted. */
  readonly surges?: boolean | undefined;
  /** The other pods of its wave wait until its replacement has a place. */
  readonly goesFirst?: boolean | undefined;
  /** Its StatefulSet starts pods in order, and this is its ordinal. */
  readonly ordinal?: number | undefined;
  /** Why nothing can be said about its replacement. */
  readonly unknown?: string | undefined;
  /** Its template names a node, so no scheduler is asked. */
  readonly isBound?: boolean | undefined;
  /** Why its replacement is not created, whatever else leaves. */
  readonly denial?: string | undefined;
  /** That is the answer of admission, and not a rule of its controller. */
  readonly isDeniedByServer?: boolean | undefined;
  /** Why the server was not asked about that. */
  readonly unchecked?: string | undefined;
  /** Why a quota refuses its replacement: after an eviction, and beside the original. */
  readonly refusals?: { evict?: string | undefined; surge?: string | undefined } | undefined;
}

export interface Scenario {
  /** The names of the nodes that are out together, in turn. */
  readonly waves: readonly (readonly string[])[];
  /** Each wave is uncordoned before the next starts. */
  readonly comesBack: boolean;
  /** In the order of the drain. */
  readonly moves: readonly Move[];
  /** The same key for all pods of a workload. */
  readonly workloadOf: (pod: V1Pod) => string;
}
