export { type CloneSet, CloneSets, CONTROLLER_KIND, getControllerKey } from './clone-set.ts';
export type { ExpectationOptions, ExpectationStatus } from './expectations/ledger.ts';
export { ResourceVersionExpectations } from './expectations/resource-version-expectations.ts';
export { type ScaleAction, ScaleExpectations } from './expectations/scale-expectations.ts';
export { UpdateExpectations } from './expectations/update-expectations.ts';
export { getActivePods, isPodActive, isRunningAndAvailable, isRunningAndReady } from './pod-state.ts';
export { POD_DELETION_COST } from './ranking/deletion-key.ts';
export type { Ranker } from './ranking/keyed-ranker.ts';
export {
  createSameNodeRanker,
  createSpreadConstraintsRanker,
  type PodSpreadConstraint,
} from './ranking/rankers.ts';
export { type ActivePodsWithRanks, compareActivePods, sortActivePods } from './ranking/sort-active-pods.ts';
export {
  equalToRevisionHash,
  nextRevision,
  type RevisionAdapter,
  revisionAdapter,
  splitPodsByRevision,
  writeRevisionHash,
} from './revisions.ts';
export { doItSlowly, SlowStartError, type SlowStartOptions } from './slow-start.ts';
export { getPersistentVolumeClaims, INSTANCE_ID_LABEL, updateStorage } from './storage.ts';
