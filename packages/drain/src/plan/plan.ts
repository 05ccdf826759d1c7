import type { NoSurge } from '../engine/report.ts';
import type { RefusalCode } from '../filters/status.ts';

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
  /** With the action `refuse`: why. */
  refusals?: RefusalCode[];
  /** With `surge`: why it is evicted before its replacement is Ready. */
  noSurge?: NoSurge;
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
  /** What `remedy` proposes, for programs that word it themselves. Any one of these is enough, except for `refused`. */
  remedies: RemedyCode[];
  /** With the kind `refused`: why. */
  refusals?: RefusalCode[];
}

/** More codes may be added. */
export type RemedyCode =
  /** Pass the option that each of the blocker's `refusals` names, remove the pod, or skip it. */
  | 'allow-or-skip'
  | 'add-replica'
  | 'relax-budget'
  | 'use-surge'
  | 'repair-pods'
  /** Set `unhealthyPodEvictionPolicy: AlwaysAllow`. */
  | 'always-allow-unhealthy'
  | 'use-min-available'
  | 'delete-budget'
  | 'add-scale-subresource'
  | 'keep-one-budget'
  | 'recover-node'
  /** Make sure that the node is off, and pass `unreachable: 'abandon'`. */
  | 'abandon-node';

/** What holds one pod up. */
export type Obstacle = Omit<DrainBlocker, 'pods'>;
