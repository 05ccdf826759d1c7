import type {
  CoreV1Event,
  V1ClusterRole,
  V1ClusterRoleBinding,
  V1ConfigMap,
  V1ControllerRevision,
  V1CronJob,
  V1CustomResourceDefinition,
  V1DaemonSet,
  V1Deployment,
  V1EndpointSlice,
  V1Ingress,
  V1Job,
  V1Lease,
  V1LimitRange,
  V1MutatingWebhookConfiguration,
  V1Namespace,
  V1NetworkPolicy,
  V1Node,
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1Pod,
  V1PodDisruptionBudget,
  V1PriorityClass,
  V1ReplicaSet,
  V1ReplicationController,
  V1ResourceQuota,
  V1Role,
  V1RoleBinding,
  V1Secret,
  V1Service,
  V1ServiceAccount,
  V1StatefulSet,
  V1StorageClass,
  V1ValidatingWebhookConfiguration,
  V1VolumeAttachment,
  V2HorizontalPodAutoscaler,
} from '@kubernetes/client-node';
import type { KubeObject } from './kube-object.ts';
import { defineResource, type NamespacedResource, type Resource } from './resource.ts';

export const ConfigMaps: NamespacedResource<V1ConfigMap> = namespaced('v1', 'ConfigMap', 'configmaps');
export const Events: NamespacedResource<CoreV1Event> = namespaced('v1', 'Event', 'events');
export const LimitRanges: NamespacedResource<V1LimitRange> = namespaced('v1', 'LimitRange', 'limitranges');
export const Namespaces: Resource<V1Namespace> = clusterScoped('v1', 'Namespace', 'namespaces');
export const Nodes: Resource<V1Node> = clusterScoped('v1', 'Node', 'nodes');
export const PersistentVolumes: Resource<V1PersistentVolume> = clusterScoped(
  'v1',
  'PersistentVolume',
  'persistentvolumes',
);
export const PersistentVolumeClaims: NamespacedResource<V1PersistentVolumeClaim> = namespaced(
  'v1',
  'PersistentVolumeClaim',
  'persistentvolumeclaims',
);
export const Pods: NamespacedResource<V1Pod> = namespaced('v1', 'Pod', 'pods');
export const ReplicationControllers: NamespacedResource<V1ReplicationController> = namespaced(
  'v1',
  'ReplicationController',
  'replicationcontrollers',
);
export const ResourceQuotas: NamespacedResource<V1ResourceQuota> = namespaced(
  'v1',
  'ResourceQuota',
  'resourcequotas',
);
export const Secrets: NamespacedResource<V1Secret> = namespaced('v1', 'Secret', 'secrets');
export const Services: NamespacedResource<V1Service> = namespaced('v1', 'Service', 'services');
export const ServiceAccounts: NamespacedResource<V1ServiceAccount> = namespaced(
  'v1',
  'ServiceAccount',
  'serviceaccounts',
);

export const MutatingWebhookConfigurations: Resource<V1MutatingWebhookConfiguration> = clusterScoped(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
  'mutatingwebhookconfigurations',
);
export const ValidatingWebhookConfigurations: Resource<V1ValidatingWebhookConfiguration> = clusterScoped(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'validatingwebhookconfigurations',
);

export const CustomResourceDefinitions: Resource<V1CustomResourceDefinition> = clusterScoped(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
);

export const ControllerRevisions: NamespacedResource<V1ControllerRevision> = namespaced(
  'apps/v1',
  'ControllerRevision',
  'controllerrevisions',
);
export const DaemonSets: NamespacedResource<V1DaemonSet> = namespaced('apps/v1', 'DaemonSet', 'daemonsets');
export const Deployments: NamespacedResource<V1Deployment> = namespaced(
  'apps/v1',
  'Deployment',
  'deployments',
);
export const ReplicaSets: NamespacedResource<V1ReplicaSet> = namespaced(
  'apps/v1',
  'ReplicaSet',
  'replicasets',
);
export const StatefulSets: NamespacedResource<V1StatefulSet> = namespaced(
  'apps/v1',
  'StatefulSet',
  'statefulsets',
);

export const HorizontalPodAutoscalers: NamespacedResource<V2HorizontalPodAutoscaler> = namespaced(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);

export const CronJobs: NamespacedResource<V1CronJob> = namespaced('batch/v1', 'CronJob', 'cronjobs');
export const Jobs: NamespacedResource<V1Job> = namespaced('batch/v1', 'Job', 'jobs');

export const Leases: NamespacedResource<V1Lease> = namespaced('coordination.k8s.io/v1', 'Lease', 'leases');

export const EndpointSlices: NamespacedResource<V1EndpointSlice> = namespaced(
  'discovery.k8s.io/v1',
  'EndpointSlice',
  'endpointslices',
);

export const Ingresses: NamespacedResource<V1Ingress> = namespaced(
  'networking.k8s.io/v1',
  'Ingress',
  'ingresses',
);
export const NetworkPolicies: NamespacedResource<V1NetworkPolicy> = namespaced(
  'networking.k8s.io/v1',
  'NetworkPolicy',
  'networkpolicies',
);

export const PodDisruptionBudgets: NamespacedResource<V1PodDisruptionBudget> = namespaced(
  'policy/v1',
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);

export const ClusterRoles: Resource<V1ClusterRole> = clusterScoped(
  'rbac.authorization.k8s.io/v1',
  'ClusterRole',
  'clusterroles',
);
export const ClusterRoleBindings: Resource<V1ClusterRoleBinding> = clusterScoped(
  'rbac.authorization.k8s.io/v1',
  'ClusterRoleBinding',
  'clusterrolebindings',
);
export const Roles: NamespacedResource<V1Role> = namespaced('rbac.authorization.k8s.io/v1', 'Role', 'roles');
export const RoleBindings: NamespacedResource<V1RoleBinding> = namespaced(
  'rbac.authorization.k8s.io/v1',
  'RoleBinding',
  'rolebindings',
);

export const PriorityClasses: Resource<V1PriorityClass> = clusterScoped(
  'scheduling.k8s.io/v1',
  'PriorityClass',
  'priorityclasses',
);

export const StorageClasses: Resource<V1StorageClass> = clusterScoped(
  'storage.k8s.io/v1',
  'StorageClass',
  'storageclasses',
);
export const VolumeAttachments: Resource<V1VolumeAttachment> = clusterScoped(
  'storage.k8s.io/v1',
  'VolumeAttachment',
  'volumeattachments',
);

function namespaced<T extends KubeObject>(
  apiVersion: string,
  kind: string,
  plural: string,
): NamespacedResource<T> {
  return defineResource({ apiVersion, kind, plural, namespaced: true });
}

function clusterScoped<T extends KubeObject>(apiVersion: string, kind: string, plural: string): Resource<T> {
  return defineResource({ apiVersion, kind, plural, namespaced: false });
}
