export { DrainHelper, type DrainHelperOptions } from './cluster-api/drain-helper.ts';
export { EvictionResult } from './cluster-api/eviction-result.ts';
export { PodDeleteList } from './cluster-api/pod-delete-list.ts';
export { cordonNode, type CordonResult } from './node/cordon.ts';
export { drainNode } from './node/drain-node.ts';
export { drainStep, type DrainStepOptions, type DrainStepResult } from './node/drain-step.ts';
export { DrainError, type DrainFailure } from './drain-error.ts';
export type {
  DrainEvent,
  DrainReport,
  DrainWait,
  Outage,
  PodReport,
  PodState,
  Replacement,
  WorkloadReplacements,
} from './report.ts';
export type { PendingPod } from './facts/pending-pod.ts';
export { podListToString } from './facts/pod-list-to-string.ts';
export {
  daemonSetFilter,
  drainLabelFilter,
  localStorageFilter,
  mirrorPodFilter,
  podSelectorFilter,
  skipDeletedFilter,
  unreplicatedFilter,
} from './filters/built-in.ts';
export type { Filters } from './filters/chain.ts';
export type { PodDelete } from './filters/classifier.ts';
export { drainRulesFilter, type MachineDrainRule, type RuleSubjects } from './filters/drain-rules.ts';
export { doNotDisruptFilter, type OptOutOptions, safeToEvictFilter } from './filters/opt-outs.ts';
export {
  type DrainBehavior,
  makePodDeleteStatusOkay,
  makePodDeleteStatusOkayWithOrder,
  makePodDeleteStatusSkip,
  makePodDeleteStatusWaitCompleted,
  makePodDeleteStatusWithError,
  makePodDeleteStatusWithWarning,
  type PodDeleteStatus,
  PodDeleteStatusType,
  type PodFilter,
  type RefusalCode,
} from './filters/status.ts';
export type { NodePhase } from './facts/run-marks.ts';
export { abandonRun } from './fleet/abandon-run.ts';
export { drainNodes } from './fleet/drain-nodes.ts';
export {
  type CordonStatus,
  type DrainStatus,
  type DrainStatusOptions,
  getDrainStatus,
  type SurgeStatus,
} from './fleet/drain-status.ts';
export {
  DrainNodesError,
  type FleetEvent,
  type FleetReport,
  NodeNotFoundError,
  type NodeResult,
  type SkipReason,
} from './fleet/fleet-report.ts';
export type { SlotHolders } from './fleet/holders.ts';
export type { DrainNodesOptions, FleetClient } from './fleet/options.ts';
export { runRbacRules } from './fleet/run-rbac.ts';
export type { RunStatus } from './fleet/run-status.ts';
export type { DrainClient, DrainOptions, SurgeOptions } from './options.ts';
export { DEFAULTS as drainDefaults } from './options.ts';
export { drainRbacRules } from './rbac.ts';
export type { UnsettledWorkload } from './workloads/workloads.ts';
export {
  checkMove,
  type MoveCheck,
  type MoveOptions,
  moveStep,
  type MoveStepResult,
} from './surge/move-step.ts';
export type { Placement } from './placement/placement.ts';
export { planDrain } from './plan/plan-drain.ts';
export { planRbacRules } from './plan/plan-rbac.ts';
export { planDrains } from './plan/plan-drains.ts';
export type { PlanClient, PlanDrainOptions, PlanDrainsOptions } from './plan/plan-options.ts';
export type {
  FleetPlan,
  PlannedWorkload,
  DrainBlocker,
  DrainPlan,
  PlannedPod,
  SkippedNode,
} from './plan/plan.ts';
export { describeRemedies, type RemedyCode } from './plan/remedies.ts';
export { uncordonNode, type UncordonResult } from './node/uncordon.ts';
export type { Downtime, DowntimeCause, NoSurge } from './surge/decide.ts';
