import type { Downtime, DowntimeCause, NoSurge } from '../surge/decide.ts';
import type { RefusalCode } from '../filters/status.ts';
import type { SkipReason } from '../fleet/fleet-report.ts';
import type { SlotHolders } from '../fleet/holders.ts';
import type { Placement } from '../placement/placement.ts';
import type { RemedyCode } from './remedies.ts';

/** What `drainNodes` would do with the same options, and whether the pods would run again. Plain JSON. */
export interface FleetPlan {
  /** The worst of its nodes. It is `blocked` if the run would be refused, or could not finish. */
  verdict: DrainPlan['verdict'];
  /** In the order in which they were named, without those in `skipped`. */
  nodes: DrainPlan[];
  /** The nodes that the run would not drain. */
  skipped: SkippedNode[];
  /** Each workload that loses a pod, by namespace and name. */
  workloads: PlannedWorkload[];
  /** What the plan could not check or had to assume, such as a missing permission or node. */
  warnings: string[];
}

export interface SkippedNode {
  node: string;
  /** `under-way`: an earlier call of the run has drained it, and the next call finishes it. */
  reason: SkipReason | 'under-way';
  message: string;
}

export interface PlannedWorkload {
  /** Such as `Deployment`, or `Pod` for a pod without a controller. */
  kind: string;
  namespace: string;
  name: string;
  /** Its pods that leave the nodes, as `namespace/name`. Empty if its pods are only preempted, or stay. */
  pods: string[];
  /** Its pods that stay on the nodes and go down with them, if there are any. */
  staying?: string[];
  /** Its `downtime` is not `none`. */
  outage: boolean;
  /**
   * How long it has no Ready pod, if it has one now. `unknown` is for one that may go down, and may stay down.
   * Where the drain would refuse, this is what it would prevent.
   */
  downtime: Downtime | 'unknown';
  /** With an outage: why. More codes may be added. */
  cause?:
    | DowntimeCause
    /** Nothing will recreate its pod. */
    | 'not-replaced'
    | 'job-restarts'
    /** Its Ready pods are skipped, and go down with their nodes. */
    | 'stays'
    | 'preempted'
    | 'not-checked';
  /** The cause in words. Control characters are escaped. */
  message?: string;
  /** Any one of these avoids the outage. */
  remedies: RemedyCode[];
  /** How many replacements stay Pending while the nodes are unavailable. In a roll, the maximum at any one time. */
  stranded: number;
  /** How many are still Pending after the run. In a roll, the others only wait for a node to return. */
  strandedAfter: number;
}

/** What `drainNode` would do with the same options. Plain JSON. */
export interface DrainPlan {
  node: string;
  /** With `ignoreMissing`: the node does not exist, which counts as drained. */
  nodeDeleted: boolean;
  /** `ready`: nothing blocks it. `slow`: it waits for replacements, jobs or a deadline. `blocked`: it cannot finish. */
  verdict: 'ready' | 'slow' | 'blocked';
  /**
   * `at-risk`: a workload of this node goes down, or a pod stays on it, preempts others, or may be left Pending after
   * the run. `unknown`: none of that was found, but a pod's placement could not be checked.
   */
  risk: 'safe' | 'unknown' | 'at-risk' | 'blocked';
  /** False without permission to list nodes. */
  placementChecked: boolean;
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
  /** The reason for the action or verdict. Control characters are escaped. */
  message?: string;
  /** From `planDrains`: it is skipped, and goes down with its node. Never set for a DaemonSet, static or finished pod. */
  stays?: boolean;
  /** With the action `refuse`: why. */
  refusals?: RefusalCode[];
  /** Unless `surge` is off: why it is evicted before its replacement is Ready. */
  noSurge?: NoSurge;
  /** For a pod that will be replaced. */
  placement?: Placement;
  /** The budgets that cover it, as `namespace/name`. */
  budgets: string[];
  /** Lost `emptyDir` data, a pod that nothing will recreate, why it cannot be surged, and the like. */
  warnings: string[];
}

export interface DrainBlocker {
  /** More kinds may be added. */
  kind:
    | 'refused'
    /** Its workload would be down for longer than `allowDowntime` allows. */
    | 'downtime'
    | 'budget-never-opens'
    | 'several-budgets'
    | 'budget-cannot-sync'
    | 'node-unreachable'
    | 'stuck-terminating'
    /** With `serverDryRun`: a webhook or RBAC rejects the eviction. */
    | 'eviction-refused'
    /** A budget would wait for a replacement that fits no node. */
    | 'replacement-pending'
    | 'surge-cannot-start'
    | 'pod-returns'
    /** From `planDrains`: nodes that the run will not bring back take every slot. */
    | 'no-slot'
    /** From `planDrains`: another named run has cordoned the node and not finished it. */
    | 'held-by-run';
  /** For `no-slot` and `held-by-run`: the nodes that are in the way. */
  holders?: SlotHolders[];
  /** As `namespace/name`. Empty if the node cannot be started at all. */
  pods: string[];
  budgets: string[];
  message: string;
  remedy: string;
  /** What `remedy` proposes, as codes for programs that write their own text. Any one of these is enough, except for `refused`. */
  remedies: RemedyCode[];
  /** With the kinds `refused` and `downtime`: why. */
  refusals?: RefusalCode[];
}

/** What holds one pod up. */
export type Obstacle = Pick<DrainBlocker, 'kind' | 'message' | 'remedies' | 'refusals'> & {
  budgets?: string[];
};
