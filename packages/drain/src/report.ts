/** Where a pod stands. More states may be added. */
export type PodState =
  /** Waits for its turn. */
  | 'pending'
  /** Its eviction was turned down or failed, and will be tried again. */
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
  /** The budgets in its way, as `namespace/name`. */
  budgets: string[];
  /** The budgets that covered it when it was deleted. */
  bypassedBudgets: string[];
  /** Its replacement was Ready before it left. */
  surged: boolean;
}

/** What a drain waits for, apart from pods. */
export interface DrainWait {
  for: 'load-balancers' | 'volumes' | 'replacements';
  names: string[];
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
