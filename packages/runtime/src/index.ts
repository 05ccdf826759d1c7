export { CacheSyncError } from './cache/cache-sync-error.ts';
export type { Frozen } from './cache/frozen.ts';
export { type CacheReader, InformerCache, type InformerCacheOptions } from './cache/informer-cache.ts';
export {
  type IndexFunction,
  Informer,
  type InformerHandlers,
  type InformerOptions,
} from './cache/informer.ts';
export { type Controller, type ControllerOptions, createController } from './controller/controller.ts';
export {
  annotationsChanged,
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
export { toOwner, type Watch } from './controller/watches.ts';
export {
  type LeaderElectionOptions,
  LeaderElector,
  type Leadership,
  LeadershipLostError,
} from './election/leader-elector.ts';
export type { ListenOptions } from './manager/endpoints.ts';
export { Manager, type ManagerOptions } from './manager/manager.ts';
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
export { type FinalizerSteps, withFinalizer } from './objects/with-finalizer.ts';
export type { RateLimit } from './queue/throttle.ts';
export { WorkQueue, type WorkQueueOptions } from './queue/work-queue.ts';
