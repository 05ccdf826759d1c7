export {
  HorizontalPodAutoscalersV2beta1,
  type V2beta1HorizontalPodAutoscaler,
  type V2beta1Metric,
  type V2beta1MetricSpec,
  type V2beta1MetricStatus,
} from './api/hpa-v2beta1.ts';
export {
  type BlockedScaling,
  type BlockingReason,
  type ChildSpec,
  type HpaTemplateSpec,
  type Hvpa,
  Hvpas,
  type HvpaSpec,
  type HvpaStatus,
  type ResourceChanges,
  type ScalePolicy,
  type ScalingStatus,
  type UpdatePolicy,
  type VpaTemplateSpec,
  type WeightInterval,
} from './api/hvpa.ts';
export type { Target } from './api/target.ts';
export {
  type ContainerRecommendation,
  type ResourceAmounts,
  type VerticalPodAutoscaler,
  VerticalPodAutoscalers,
  type VpaContainerPolicy,
  type VpaResourcePolicy,
  type VpaStatus,
} from './api/vpa.ts';
export {
  HvpaControllerRefManager,
  type HvpaControllerRefManagerOptions,
} from './children/hvpa-controller-ref-manager.ts';
export {
  updateHpaV2WithRetries,
  updateHpaWithRetries,
  type UpdateOptions,
  updateVpaWithRetries,
} from './children/update-with-retries.ts';
export {
  convertHpaListV2beta1ToV2,
  convertHpaListV2ToV2beta1,
  convertHpaV2beta1ToV2,
  convertHpaV2ToV2beta1,
  convertTargetRefV2beta1ToV2,
  type HpaList,
} from './conversion/hpa.ts';
export { convertMetricSpecV2beta1ToV2 } from './conversion/metrics.ts';
export { decideScaling, type ScalingDecision, type ScalingInput } from './decision/decide-scaling.ts';
export type { HpaStatus } from './decision/situation.ts';
export { type HvpaCallOptions, HvpaReconciler, type HvpaReconcilerOptions } from './hvpa-reconciler.ts';
export { type OomKillPredicate, oomKillPredicate } from './oom/oom-kill-predicate.ts';
export { trimPod } from './oom/trim-pod.ts';
export { validateHvpa } from './spec/validate-hvpa.ts';
