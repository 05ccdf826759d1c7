import type { PendingPod } from './facts/pending-pod.ts';
import type { RefusalCode } from './filters/status.ts';
import type { Downtime, DowntimeCause, NoSurge } from './surge/decide.ts';

/** The state of a pod in a drain. More states may be added. */
export type PodState =
  /** Waits for its turn. */
  | 'pending'
  /** Its eviction was rejected or failed, and will be retried. */
  | 'blocked'
  /** Waits for its replacement, or that of a sibling, to be Ready. */
  | 'replacing'
  | 'terminating'
  /** Left to finish by itself. */
  | 'waiting'
  /** A filter or the options forbid evicting it. */
  | 'refused'
  /** The drain gave up on it. */
  | 'failed'
  /** Evicted by this drain, and gone. */
  | 'evicted'
  /** Deleted by this drain (`deleteAfterMs`), and gone. */
  | 'deleted'
  /** Removed by someone else. */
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
  /** The budgets that block its eviction, as `namespace/name`. */
  budgets: string[];
  /** The budgets that covered it when it was deleted. */
  bypassedBudgets: string[];
  /** Its replacement was Ready before it left. */
  surged: boolean;
  /** Why it left, or is to leave, before its replacement is Ready. */
  noSurge?: NoSurge;
  /** The long-running workload that it belongs to, in its own namespace. Set when its turn comes, or it is refused. */
  workload?: { kind: string; name: string };
  /** What its leaving means for its workload. `unknown` was not checked. */
  downtime?: Downtime | 'unknown';
  /** With `brief` and `lasting`: why. */
  downtimeCause?: DowntimeCause;
}

/** A time in which a workload had no Ready pod, because its last one was removed. */
export interface Outage {
  kind: string;
  namespace: string;
  name: string;
  /** RFC 3339. */
  since: string;
  /** Until it had a Ready pod again, or else until the report was made. */
  durationMs: number;
  /** It has a Ready pod again. */
  isOver: boolean;
}

/** The state of one workload's replacement pods. */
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
  /** Why the replacements cannot start, as the scheduler or the quota reported it. */
  message?: string;
  pendingPod?: PendingPod;
}

/** Plain JSON. */
export interface DrainReport {
  node: string;
  drained: boolean;
  /** The node was deleted during the drain or, with `ignoreMissing`, before it. That counts as drained. */
  nodeDeleted: boolean;
  startedAt: string;
  durationMs: number;
  /** Every pod that was seen on the node, by order and name. */
  pods: PodReport[];
  /** The workloads that lost their last Ready pod to this call. */
  outages: Outage[];
  /** What the drain was waiting for when it ended. */
  waiting?: DrainWait;
  /** With `reportReplacements`: each workload that lost a pod, as it was when the drain ended. */
  replacements?: WorkloadReplacements[];
  /** The `rollback` completed. */
  rolledBack: boolean;
  /** Problems that did not change the outcome, such as a clean-up step that failed. */
  warnings: string[];
}

/** More types may be added. */
export type DrainEvent = { node: string } & DrainProgress;

/** An event without the node's name. */
export type DrainProgress =
  /** The pods are classified. Nothing has been written yet. */
  | { type: 'started'; pods: PodReport[] }
  | { type: 'cordoned' }
  /** A pod arrived, or its state or message changed. */
  | { type: 'pod'; pod: PodReport }
  | ({ type: 'waiting' } & DrainWait)
  /** A request failed, and will be retried. */
  | { type: 'retrying'; message: string }
  | { type: 'rolled-back' }
  /** Always the last event, after a failure or abort too. */
  | { type: 'finished'; report: DrainReport };
