export { UnsafeUpgradeError } from '@keelson/core/toolkit';
export { AlreadyOwnedError } from '@keelson/controller-ref';
export type { Mutator } from '@keelson/core';
export type { ChildOptions } from './children/apply-child.ts';
export { type Children, childrenOf } from './children/children-of.ts';
export type { ChildrenClient, ChildrenOptions } from './children/pass.ts';
export type { PruneOptions } from './children/prune.ts';
export { NotOwnedError } from './children/not-owned-error.ts';
export { WaitTimeoutError } from './wait-timeout-error.ts';
export type { DryRunAction, Reactor, RecordedAction } from './dry-run/action.ts';
export {
  createDryRunClient,
  type DryRunClient,
  type DryRunClientOptions,
  getDefaultDryRunClientOptions,
} from './dry-run/dry-run-client.ts';
export {
  ClientBackedDryRunGetter,
  type ClientBackedDryRunGetterOptions,
} from './dry-run/getters/client-backed-getter.ts';
export type { DryRunGetter, DryRunList } from './dry-run/getters/getter.ts';
export { InitDryRunGetter } from './dry-run/getters/init-getter.ts';
export { defaultMarshal, type MarshalFunc, printWithLinePrefix } from './dry-run/record/print.ts';
export type { DryRunLogOptions } from './dry-run/record/recorder.ts';
export { getConfigMapWithShortRetry } from './get-config-map.ts';
export {
  hasCondition,
  isCrdEstablished,
  isDeleted,
  isDeletedOrReplaced,
  type ObjectWithConditions,
} from './wait/checks.ts';
export type {
  ClusterConfiguration,
  ControlPlaneComponent,
  KubeletEndpoint,
} from './wait/health-endpoints.ts';
export { KubeWaiter, type KubeWaiterOptions, type WaiterClient } from './wait/kube-waiter.ts';
export { type Check, waitFor } from './wait/wait-for.ts';
export type { Waiter } from './wait/waiter.ts';
export type { WaitOptions } from './wait/watch-until.ts';
export { apply, type ApplyOptions } from './writes/apply.ts';
export type { IdempotentWriteOptions, PersistOptions, WriteResult } from './writes/converge.ts';
export {
  createOrMutate,
  createOrRetain,
  createOrUpdate,
  type CreateOrUpdateOptions,
  type WriteClient,
} from './writes/create-or.ts';
export type { PartialObject } from './writes/partial-object.ts';
export {
  type NodeClient,
  patchNode,
  type PatchNodeAttempt,
  patchNodeOnce,
  type PatchNodeResult,
} from './writes/patch-node.ts';
export {
  type ConfigMapMutator,
  createOrMutateConfigMap,
  createOrRetainConfigMap,
  createOrRetainDeployment,
  createOrUpdateClusterRole,
  createOrUpdateClusterRoleBinding,
  createOrUpdateConfigMap,
  createOrUpdateDaemonSet,
  createOrUpdateDeployment,
  createOrUpdateRole,
  createOrUpdateRoleBinding,
  createOrUpdateSecret,
  createOrUpdateServiceAccount,
  type KindWrite,
} from './writes/per-kind.ts';
export { applyManifests, type ApplyManifestsOptions } from './manifests/apply-manifests.ts';
export { loadManifests, type ManifestSource } from './manifests/load-manifests.ts';
export type { Manifest } from './manifests/parse-manifests.ts';
export { isDeploymentRolledOut, isRolledOut } from './wait/rollout.ts';
export { TerminatingError } from './writes/terminating-error.ts';
