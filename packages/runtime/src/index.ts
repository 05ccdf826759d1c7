export type { Stored } from '@keelson/core';
export { cacheOver, type CacheReader } from './cache/cache-reader.ts';
export { CacheSyncError } from './cache/cache-sync-error.ts';
export type { InformerClient } from './cache/reflector.ts';
export type { NamespaceSource } from './cache/reflectors.ts';
export type { Frozen } from './cache/frozen.ts';
export { InformerCache, type InformerCacheOptions } from './cache/informer-cache.ts';
export { type IndexFunction, Informer, type InformerOptions } from './cache/informer.ts';
export type { CacheSelection } from './cache/query.ts';
export type { InformerHandlers } from './cache/subscribers.ts';
export type { ControllerDefinition } from './controller/controller-options.ts';
export { type Controller, createController } from './controller/controller.ts';
export {
  allOf,
  annotationsChanged,
  anyOf,
  generationChanged,
  labelsChanged,
  type ObjectEvent,
  type Predicate,
} from './controller/predicates.ts';
export {
  type Reconcile,
  type ReconcileContext,
  type ReconcileResult,
  TerminalError,
} from './controller/reconcile.ts';
export { toReferrers } from './controller/to-referrers.ts';
export { type InformerWatch, type Owned, toOwner, type Watch } from './controller/watches.ts';
export {
  type LeaderElectionOptions,
  LeaderElector,
  type Leadership,
  LeadershipLostError,
} from './election/leader-elector.ts';
export type { LeaseClient } from './election/lease-lock.ts';
export type { ListenOptions } from './manager/endpoints.ts';
export type { ManagerOptions } from './manager/manager-options.ts';
export { Manager } from './manager/manager.ts';
export type { ReadyCheck } from './manager/ready-checks.ts';
export type { Runnable } from './manager/task-group.ts';
export {
  type Condition,
  type Conditioned,
  isConditionTrue,
  removeCondition,
  setCondition,
} from './objects/conditions.ts';
export { type EventDetails, EventRecorder, type EventRecorderOptions } from './objects/event-recorder.ts';
export { addFinalizer, hasFinalizer, removeFinalizer } from './objects/finalizers.ts';
export { mutateStatus } from './objects/mutate-status.ts';
export type { ObjectContext, ObjectOutcome, ObjectSteps } from './objects/object-steps.ts';
export { reconcileObject } from './objects/reconcile-object.ts';
export { type FinalizerSteps, withFinalizer } from './objects/with-finalizer.ts';
export { manifestsFor, type ManifestsOptions } from './operator/manifests-for.ts';
export { OperatorManager, type OperatorManagerOptions } from './operator/operator-manager.ts';
export type { Operator } from './operator/operator.ts';
export type { AccessRule } from './operator/rbac.ts';
export { runOperator, type RunOperatorOptions } from './operator/run-operator.ts';
export { Counter, Gauge, Histogram, type Registry } from './prometheus/prometheus.ts';
export type { RateLimit } from './queue/token-bucket.ts';
export { WorkQueue, type WorkQueueOptions } from './queue/work-queue.ts';
