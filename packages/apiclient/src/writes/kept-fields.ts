import { listAt, textAt, valueAt, type Wire } from '../wire.ts';

/** Something that others own, and that `createOrUpdate` keeps unless the desired object mentions it. */
export interface KeptField {
  /** `Kind.group`, or `Kind` in the core group. Default: every kind. */
  kinds?: readonly string[];
  /** `a.b` is one value, `a.*` each key of a map, and `a[key]` each entry of a list (`a[]`: by its whole value). */
  path: string;
  when?: (live: Wire, desired: Wire) => boolean;
  /** Of a list's entries, only these are kept. */
  only?: (entry: unknown) => boolean;
  /** Manifests hold `""` or `[]` as a placeholder here, so that is no mention. */
  emptyIsUnset?: true;
}

const WEBHOOKS = ['Mutating', 'Validating'].map(
  (type) => `${type}WebhookConfiguration.admissionregistration.k8s.io`,
);

const hasTemplate = (object: Wire): boolean => valueAt(object, 'spec', 'template') !== undefined;
// The server records no owner when `/scale` sets a field that was absent.
const wasScaled = (live: Wire): boolean => {
  const owners = listAt(live, 'metadata', 'managedFields').filter((entry) =>
    valueAt(entry, 'fieldsV1', 'f:spec', 'f:replicas'),
  );
  return owners.length === 0 || owners.some((entry) => textAt(entry, 'subresource') === 'scale');
};
const isTokenVolume = (entry: unknown): boolean =>
  (textAt(entry, 'name') ?? '').startsWith('kube-api-access-');
const each = (kind: string, ...paths: string[]): KeptField[] =>
  paths.map((path) => ({ kinds: [kind], path }));

export const KEPT_FIELDS: readonly KeptField[] = [
  { path: 'metadata.labels.*' },
  { path: 'metadata.annotations.*' },
  { path: 'metadata.finalizers[]' },
  { path: 'metadata.ownerReferences[uid]' },
  { path: 'metadata.generateName' },
  { path: 'status' },

  // Autoscalers set the first. Losing `restartedAt` from the second would start a rollout.
  { path: 'spec.replicas', when: (live) => hasTemplate(live) || wasScaled(live) },
  { path: 'spec.template.metadata.annotations.*', when: (_live, desired) => hasTemplate(desired) },

  ...each('ServiceAccount', 'secrets', 'imagePullSecrets'),
  {
    kinds: ['Secret'],
    path: 'data.*',
    when: (live) => live['type'] === 'kubernetes.io/service-account-token',
  },
  {
    kinds: ['ClusterRole.rbac.authorization.k8s.io'],
    path: 'rules',
    when: (_live, desired) => Boolean(desired['aggregationRule']),
    emptyIsUnset: true,
  },

  { kinds: WEBHOOKS, path: 'webhooks[name].clientConfig.caBundle', emptyIsUnset: true },
  { kinds: ['APIService.apiregistration.k8s.io'], path: 'spec.caBundle', emptyIsUnset: true },
  {
    kinds: ['CustomResourceDefinition.apiextensions.k8s.io'],
    path: 'spec.conversion.webhook.clientConfig.caBundle',
    when: (_live, desired) => Boolean(valueAt(desired, 'spec', 'conversion', 'webhook')),
    emptyIsUnset: true,
  },

  // Controllers and admission fill these in, and most may not change afterwards.
  ...each(
    'PersistentVolumeClaim',
    'spec.volumeName',
    'spec.storageClassName',
    'spec.dataSource',
    'spec.dataSourceRef',
  ),
  ...each('PersistentVolume', 'spec.claimRef'),
  ...each('Ingress.networking.k8s.io', 'spec.ingressClassName'),
  ...each('Job.batch', 'spec.selector', 'spec.template.metadata.labels.*'),
  ...each('Node', 'spec.podCIDR', 'spec.podCIDRs', 'spec.providerID', 'spec.taints', 'spec.unschedulable'),
  ...each(
    'Pod',
    'spec.nodeName',
    'spec.serviceAccountName',
    'spec.imagePullSecrets',
    'spec.priority',
    'spec.priorityClassName',
    'spec.preemptionPolicy',
    'spec.ephemeralContainers',
    'spec.tolerations[]',
  ),
  { kinds: ['Pod'], path: 'spec.volumes[name]', only: isTokenVolume },
  { kinds: ['Pod'], path: 'spec.containers[name].volumeMounts[mountPath]', only: isTokenVolume },
  { kinds: ['Pod'], path: 'spec.initContainers[name].volumeMounts[mountPath]', only: isTokenVolume },
];
