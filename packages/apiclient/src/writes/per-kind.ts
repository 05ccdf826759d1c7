import {
  ClusterRoleBindings,
  ClusterRoles,
  ConfigMaps,
  DaemonSets,
  Deployments,
  RoleBindings,
  Roles,
  Secrets,
  ServiceAccounts,
} from '@keelson/core';
import type {
  V1ClusterRole,
  V1ClusterRoleBinding,
  V1ConfigMap,
  V1DaemonSet,
  V1Deployment,
  V1Role,
  V1RoleBinding,
  V1Secret,
  V1ServiceAccount,
} from '@kubernetes/client-node';
import type { IdempotentWriteOptions, WriteResult } from './converge.ts';
import {
  createOrMutate,
  createOrRetain,
  createOrUpdate,
  type CreateOrUpdateOptions,
  type WriteClient,
} from './create-or.ts';
import type { Mutator } from '@keelson/core';

/** An idempotent write that is bound to one kind. */
export type KindWrite<T, Client = WriteClient, Options = CreateOrUpdateOptions> = (
  client: Client,
  object: T,
  options?: Options,
) => Promise<WriteResult<T>>;

/** Edits a ConfigMap in place. */
export type ConfigMapMutator = Mutator<V1ConfigMap>;

/** `createOrMutate` for a ConfigMap. */
export function createOrMutateConfigMap(
  client: WriteClient,
  configMap: V1ConfigMap,
  mutator: ConfigMapMutator,
  options?: IdempotentWriteOptions,
): Promise<WriteResult<V1ConfigMap>> {
  return createOrMutate(client, ConfigMaps, configMap, mutator, options);
}

/** `createOrUpdate` for a ClusterRole. */
export const createOrUpdateClusterRole: KindWrite<V1ClusterRole> = (client, object, options) =>
  createOrUpdate(client, ClusterRoles, object, options);

/** `createOrUpdate` for a ClusterRoleBinding. */
export const createOrUpdateClusterRoleBinding: KindWrite<V1ClusterRoleBinding> = (client, object, options) =>
  createOrUpdate(client, ClusterRoleBindings, object, options);

/** `createOrUpdate` for a ConfigMap. */
export const createOrUpdateConfigMap: KindWrite<V1ConfigMap> = (client, object, options) =>
  createOrUpdate(client, ConfigMaps, object, options);

/** `createOrUpdate` for a DaemonSet. */
export const createOrUpdateDaemonSet: KindWrite<V1DaemonSet> = (client, object, options) =>
  createOrUpdate(client, DaemonSets, object, options);

/** `createOrUpdate` for a Deployment. */
export const createOrUpdateDeployment: KindWrite<V1Deployment> = (client, object, options) =>
  createOrUpdate(client, Deployments, object, options);

/** `createOrUpdate` for a Role. */
export const createOrUpdateRole: KindWrite<V1Role> = (client, object, options) =>
  createOrUpdate(client, Roles, object, options);

/** `createOrUpdate` for a RoleBinding. */
export const createOrUpdateRoleBinding: KindWrite<V1RoleBinding> = (client, object, options) =>
  createOrUpdate(client, RoleBindings, object, options);

/** `createOrUpdate` for a Secret. */
export const createOrUpdateSecret: KindWrite<V1Secret> = (client, object, options) =>
  createOrUpdate(client, Secrets, object, options);

/** `createOrUpdate` for a ServiceAccount. */
export const createOrUpdateServiceAccount: KindWrite<V1ServiceAccount> = (client, object, options) =>
  createOrUpdate(client, ServiceAccounts, object, options);

/** `createOrRetain` for a ConfigMap. */
export const createOrRetainConfigMap: KindWrite<
  V1ConfigMap,
  Omit<WriteClient, 'update'>,
  IdempotentWriteOptions
> = (client, object, options) => createOrRetain(client, ConfigMaps, object, options);

/** `createOrRetain` for a Deployment. */
export const createOrRetainDeployment: KindWrite<
  V1Deployment,
  Omit<WriteClient, 'update'>,
  IdempotentWriteOptions
> = (client, object, options) => createOrRetain(client, Deployments, object, options);
