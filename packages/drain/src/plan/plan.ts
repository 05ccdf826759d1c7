/** What `drainNode` would do with the same options. Plain JSON. */
export interface DrainPlan {
  node: string;
  /** The node does not exist, which counts as drained. */
  nodeDeleted: boolean;
  /** `ready`: nothing is in the way. `slow`: it waits for replacements, jobs or a deadline. `blocked`: it cannot finish. */
  verdict: 'ready' | 'slow' | 'blocked';
  /** By order, then name. */
  pods: PlannedPod[];
  blockers: DrainBlocker[];
}

export interface PlannedPod {
  namespace: string;
  name: string;
  order: number;
  /** `wait` is for a pod that is terminating or must finish by itself. More actions may be added. */
  action: 'evict' | 'surge' | 'delete' | 'wait' | 'skip' | 'refuse';
  /** The verdict for this pod alone. */
  verdict: DrainPlan['verdict'];
  /** Why, in words. Control characters are escaped. */
  message?: string;
  /** The budgets that cover it, as `namespace/name`. */
  budgets: string[];
  /** Lost `emptyDir` data, a pod that nothing will recreate, why it cannot be surged, and the like. */
  warnings: string[];
}

export interface DrainBlocker {
  /** More kinds may be added. */
  kind: 'refused' | 'budget-never-opens' | 'several-budgets' | 'budget-cannot-sync' | 'node-unreachable';
  /** As `namespace/name`. */
  pods: string[];
  budgets: string[];
  message: string;
  remedy: string;
}

/** What holds one pod up. */
export type Obstacle = Omit<DrainBlocker, 'pods'>;
