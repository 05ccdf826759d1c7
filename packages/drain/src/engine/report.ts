import type { PendingPod } from '../facts/pending-pod.ts';
import type { RefusalCode } from '../filters/status.ts';

/** Where a pod stands. More states may be added. */
export type PodState =
  /** Waits for its turn. */
  | 'pending'
  /** Its eviction was rejected or failed, and will be retried. */
  | 'blocked'
  /** Waits for its replacement to be Ready (`surge`). */
  | 'replacing'
  | 'terminating'
  /** Left to finish by itself. */
  | 'waiting'
  /** A filter, or the lack of `force` or `deleteEmptyDirData`, forbids evicting it. */
  | 'refused'
  /** The drain gave up on it. */
  | 'failed'
  /** Gone, by our eviction. */
  | 'evicted'
  /** Gone, by our delete (`deleteAfterMs`). */
  | 'deleted'
  /** Gone, by someone else's doing. */
  | 'gone'
  /** Finished by itself. */
  | 'completed'
  | 'skipped'
  /** No longer waited for, but it may still run. */
  | 'unconfirmed';

export interface PodReport {
  namespace: string;
  name: string;
  uid: string;
  state: PodState;
  order: number;
  /** Why it is in this state. Control characters are escaped. */
  message?: string;
  /** The filters' warnings, such as lost `emptyDir` data. */
  warning?: string;
  /** In the state `refused`: why. */
  refusals?: RefusalCode[];
  /** The pod that keeps its budget closed, or its replacement, if that cannot start. */
  pendingPod?: PendingPod;
  /** The budgets in its way, as `namespace/name`. */
  budgets: string[];
  /** The budgets that covered it when it was deleted. */
  bypassedBudgets: string[];
  /** Its replacement was Ready before it left. */
  surged: boolean;
  /** With `surge`: why it left, or is to leave, before its replacement is Ready. */
  noSurge?: NoSurge;
}

/** Why a pod is not surged. */
export interface NoSurge {
  /** More codes may be added. */
  code:
    | 'not-needed'
    | 'not-ready'
    | 'stateful-set'
    | 'no-deployment'
    | 'recreate-strategy'
    | 'max-surge'
    | 'pinned'
    | 'exclusive-volume'
    | 'topology-spread'
    | 'selected-by-hash'
    /** With `otherwise: 'evict'`: the replacement could not start beside it. */
    | 'no-room'
    | 'replacement-not-ready';
  message: string;
}

/** What has become of the pods that replace those of one workload. */
export interface WorkloadReplacements {
  /** ReplicaSet, StatefulSet or ReplicationController. */
  kind: string;
  namespace: string;
  name: string;
  /** Its pods that were created since the drain first touched it. */
  pods: Replacement[];
  /** How many more pods it asks for than it has. */
  missing: number;
  /** Why its controller cannot create them, such as a full quota. */
  message?: string;
}

export interface Replacement {
  name: string;
  /** `pending` has no node yet. `starting` has one, but is not Ready. */
  state: 'ready' | 'starting' | 'pending';
  node?: string;
  /** What the scheduler or the kubelet says about a pod that cannot start. */
  message?: string;
}

/** What a drain waits for, apart from pods. */
export interface DrainWait {
  for: 'load-balancers' | 'volumes' | 'replacements';
  names: string[];
  /** What holds the replacements back, in the words of the scheduler or the quota. */
  message?: string;
  pendingPod?: PendingPod;
}

/** Plain JSON. */
export interface DrainReport {
  node: string;
  drained: boolean;
  /** The node does not exist, which counts as drained. */
  nodeDeleted: boolean;
  startedAt: string;
  durationMs: number;
  /** Every pod that was seen on the node, by order and name. */
  pods: PodReport[];
  /** What the drain was waiting for when it ended. */
  waiting?: DrainWait;
  /** With `reportReplacements`: each workload that the drain took a pod from, as it was when the drain ended. */
  replacements?: WorkloadReplacements[];
  /** `rollback` ran to its end. */
  rolledBack: boolean;
  /** Trouble that did not decide the outcome, such as a clean-up step that failed. */
  warnings: string[];
}

/** More types may be added. */
export type DrainEvent = { node: string } & DrainStep;

/** An event without the node's name. */
export type DrainStep =
  /** The pods are classified. Nothing has been written yet. */
  | { type: 'started'; pods: PodReport[] }
  | { type: 'cordoned' }
  /** A pod arrived, or its state or message changed. */
  | { type: 'pod'; pod: PodReport }
  | ({ type: 'waiting' } & DrainWait)
  /** The API server failed, and the drain will try again. */
  | { type: 'retrying'; message: string }
  | { type: 'rolled-back' }
  /** Always the last event, after a failure or abort too. */
  | { type: 'finished'; report: DrainReport };
