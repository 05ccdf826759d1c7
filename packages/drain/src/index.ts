export { DrainError, type DrainFailure } from './drain-error.ts';
export { drainNode } from './drain-node.ts';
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
} from './filters/status.ts';
export { drainNodes } from './fleet/drain-nodes.ts';
export {
  type CordonStatus,
  type DrainStatus,
  type DrainStatusOptions,
  getDrainStatus,
  type RunStatus,
  type SurgeStatus,
} from './fleet/drain-status.ts';
export {
  DrainNodesError,
  type FleetEvent,
  type FleetReport,
  type NodePhase,
  type NodeResult,
  type SkipReason,
  type UnsettledWorkload,
} from './fleet/fleet-report.ts';
export type { DrainNodesOptions } from './fleet/options.ts';
export { DrainHelper, type DrainHelperOptions } from './helper/drain-helper.ts';
export { EvictionResult } from './helper/eviction-result.ts';
export { PodDeleteList } from './helper/pod-delete-list.ts';
export { uncordonNode, type UncordonResult } from './node/uncordon-node.ts';
export type { DrainClient, DrainOptions, SurgeOptions } from './options.ts';
export { planDrain } from './plan/plan-drain.ts';
export type { DrainBlocker, DrainPlan, PlannedPod } from './plan/plan.ts';
export { podListToString } from './pods/pod-list-to-string.ts';
export type { DrainEvent, DrainReport, DrainStep, DrainWait, PodReport, PodState } from './report.ts';
