import type { NoSurge } from '../surge/decide.ts';
import type { RefusalCode } from '../filters/status.ts';
import type { SkipReason } from '../fleet/fleet-report.ts';
import type { Placement } from '../placement/placement.ts';

/** What `drainNodes` would do with the same options, and whether the pods would run again. Plain JSON. */
export interface FleetPlan {
  /** The worst of its nodes. It says whether the pods can leave; `workloads` says whether they run again. */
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
  /** It has a Ready pod now, and may have none for some time during the drains. */
  outage: boolean;
  /** How many replacements stay Pending while the nodes are unavailable. In a roll, the maximum at any one time. */
  stranded: number;
}

/** What `drainNode` would do with the same options. Plain JSON. */
export interface DrainPlan {
  node: string;
  /** The node does not exist, which counts as drained. */
  nodeDeleted: boolean;
  /** `ready`: nothing blocks it. `slow`: it waits for replacements, jobs or a deadline. `blocked`: it cannot finish. */
  verdict: 'ready' | 'slow' | 'blocked';
  /** False if the plan assumes that every replacement finds a node, as `planDrain` does. */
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
  /** With `surge`: why it is evicted before its replacement is Ready. */
  noSurge?: NoSurge;
  /** From `planDrains`, for a pod that will be replaced. */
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
    | 'budget-never-opens'
    | 'several-budgets'
    | 'budget-cannot-sync'
    | 'node-unreachable'
    | 'stuck-terminating'
    /** With `serverDryRun`: a webhook or RBAC rejects the eviction. */
    | 'eviction-refused'
    /** From `planDrains`: a budget would wait for a replacement that fits no node. */
    | 'replacement-pending'
    | 'surge-cannot-start'
    | 'pod-returns'
    /** From `planDrains`: nodes that the run will not bring back take every slot. */
    | 'no-slot'
    /** From `planDrains`: another named run has cordoned the node and not finished it. */
    | 'held-by-run';
  /** As `namespace/name`. Empty if the node cannot be started at all. */
  pods: string[];
  budgets: string[];
  message: string;
  remedy: string;
  /** What `remedy` proposes, as codes for programs that write their own text. Any one of these is enough, except for `refused`. */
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
  | 'abandon-node'
  /** Add a node, free some capacity, or relax the constraints that the placement's reasons name. */
  | 'add-capacity'
  | 'raise-quota'
  /** Pass `surge: { otherwise: 'evict' }`. */
  | 'evict-instead'
  /** Satisfy the webhook, or grant the permission, that the message names. */
  | 'allow-eviction'
  /** Repair the kubelet, or the controller of a finalizer. */
  | 'release-pod'
  /** Pass `skipWaitForDeleteTimeoutSeconds`. */
  | 'skip-wait'
  /** Remove `nodeName` from the template, or skip the pod. */
  | 'unbind-or-skip'
  /** Uncordon or repair the nodes that the message names, finish their run, or leave them out. */
  | 'free-node'
  | 'raise-max-unavailable';

/** What holds one pod up. */
export type Obstacle = Omit<DrainBlocker, 'pods'>;
