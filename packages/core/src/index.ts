export type { Backoff } from './async/backoff.ts';
export { mapConcurrently } from './async/map-concurrently.ts';
export { retry, retryOnConflict } from './async/retry.ts';
export { type Abortable, sleep } from './async/sleep.ts';
export { createClient, createClientFromTransport } from './client/create-client.ts';
export type {
  CallOptions,
  DeleteOptions,
  EvictOptions,
  GetOptions,
  KubeClient,
  ListOptions,
  ListResult,
  ObservedRequest,
  Patch,
  PatchOptions,
  RawResponse,
  Reader,
  Selection,
  WatchEvent,
  WatchOptions,
  WriteOptions,
} from './client/kube-client.ts';
export { getIfExists } from './client/get-if-exists.ts';
export { makeApiClient } from './client/make-api-client.ts';
export type { ClientOptions } from './client/requester.ts';
export { fromWire } from './codec/decode.ts';
export { type JsonPatchOperation, toWire } from './codec/encode.ts';
export { editObject } from './edit/edit-object.ts';
export type { Mutator } from './edit/mutator.ts';
export type { WriteResult } from './edit/write-result.ts';
export { ConnectionError } from './errors/connection-error.ts';
export { asKubeError, KubeError } from './errors/kube-error.ts';
export {
  hasCause,
  isAlreadyExists,
  isConflict,
  isExpired,
  isForbidden,
  isInvalid,
  isNotFound,
  isTooManyRequests,
  isTransient,
  isUnauthorized,
} from './errors/predicates.ts';
export { messageOf } from './errors/text.ts';
export { connect, type ConnectedClient, type ConnectOptions } from './kubeconfig/connect.ts';
export { loadKubeConfig } from './kubeconfig/load-kube-config.ts';
export type { Logger, Writer } from './logger.ts';
export {
  ClusterRoleBindings,
  ClusterRoles,
  ConfigMaps,
  ControllerRevisions,
  CronJobs,
  CustomResourceDefinitions,
  DaemonSets,
  Deployments,
  EndpointSlices,
  Events,
  HorizontalPodAutoscalers,
  Ingresses,
  Jobs,
  Leases,
  LimitRanges,
  MutatingWebhookConfigurations,
  Namespaces,
  NetworkPolicies,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  PodDisruptionBudgets,
  Pods,
  PriorityClasses,
  ReplicaSets,
  ReplicationControllers,
  ResourceQuotas,
  RoleBindings,
  Roles,
  Secrets,
  ServiceAccounts,
  Services,
  StatefulSets,
  StorageClasses,
  ValidatingWebhookConfigurations,
  VolumeAttachments,
} from './objects/built-in-resources.ts';
export { cloneObject, type Editable } from './objects/clone.ts';
export {
  findCondition,
  formatKey,
  getControllerOf,
  keyOf,
  type KubeObject,
  type ObjectKey,
  type Stored,
} from './objects/kube-object.ts';
export type { ObjectInput } from './objects/object-input.ts';
export {
  defineResource,
  groupOf,
  metadataOf,
  type NamespacedResource,
  type Resource,
  type ResourceKey,
} from './objects/resource.ts';
export { toMillis } from './objects/time.ts';
export { Quantity, type QuantityInput } from './quantity/quantity.ts';
export { isLabelKey, isLabelValue } from './selectors/label-syntax.ts';
export { parseSelector, type Selector, type SelectorInput } from './selectors/selector.ts';
export type { Transport, TransportRequest, TransportResponse } from './transport/transport.ts';
export { listWatch, type ListWatchEvent, type ListWatchOptions } from './watch/list-watch.ts';
export type { Change } from './watch/snapshot.ts';
