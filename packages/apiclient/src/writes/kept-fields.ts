import { isDeepStrictEqual } from 'node:util';
import { listAt, recordAt, textAt, valueAt, type Wire } from '../wire.ts';

/** Something that others own, and that `createOrUpdate` keeps unless the desired object mentions it. */
export interface KeptField {
  /** `Kind.group`, or `Kind` in the core group. Default: every kind. */
  kinds?: readonly string[];
  /** `a.b` is one value, `a.*` each key of a map, and `a[key]` each entry of a list (`a[]`: by its whole value). */
  path: string;
  when?: (live: Wire, desired: Wire) => boolean;
  /** Of a list's entries, only these are kept. */
  only?: (entry: unknown) => boolean;
  /** A desired value that counts as unset, such as the `""` that a manifest holds until a controller fills it in. */
  isPlaceholder?: (desired: unknown, live: unknown) => boolean;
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
const isEmpty = (value: unknown): boolean => value === '' || (Array.isArray(value) && value.length === 0);
// Generators write a newline (`Cg==`), or the two characters `\n` (`XG4=`), where a bundle was once required.
const isBlankBundle = (value: unknown): boolean =>
  typeof value === 'string' && /^(\s|\\n)*$/.test(Buffer.from(value, 'base64').toString());
const isUnboundClaim = (desired: unknown, live: unknown): boolean =>
  Object.entries(recordAt(desired)).every(([field, value]) => value === valueAt(live, field));
// At a pod's creation, the server turns `matchLabelKeys` into requirements of the term's selector.
const isTermBeforeExpansion = (desired: unknown, live: unknown): boolean =>
  isDeepStrictEqual(withoutExpandedKeys(desired), withoutExpandedKeys(live));
const each = (kind: string, ...paths: string[]): KeptField[] =>
  paths.map((path) => ({ kinds: [kind], path }));

function withoutExpandedKeys(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (_key, term: unknown) => {
    const keys = [...listAt(term, 'matchLabelKeys'), ...listAt(term, 'mismatchLabelKeys')];
    if (keys.length === 0) return term;
    const matchExpressions = listAt(term, 'labelSelector', 'matchExpressions').filter(
      (requirement) => !keys.includes(valueAt(requirement, 'key')),
    );
    return { ...recordAt(term), labelSelector: { ...recordAt(term, 'labelSelector'), matchExpressions } };
  });
}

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
    isPlaceholder: isEmpty,
  },

  { kinds: WEBHOOKS, path: 'webhooks[name].clientConfig.caBundle', isPlaceholder: isBlankBundle },
  { kinds: ['APIService.apiregistration.k8s.io'], path: 'spec.caBundle', isPlaceholder: isBlankBundle },
  {
    kinds: ['CustomResourceDefinition.apiextensions.k8s.io'],
    path: 'spec.conversion.webhook.clientConfig.caBundle',
    when: (_live, desired) => Boolean(valueAt(desired, 'spec', 'conversion', 'webhook')),
    isPlaceholder: isBlankBundle,
  },

  // Controllers and admission fill these in, and most may not change afterwards.
  ...each('PersistentVolumeClaim', 'spec.storageClassName', 'spec.dataSource', 'spec.dataSourceRef'),
  { kinds: ['PersistentVolumeClaim'], path: 'spec.volumeName', isPlaceholder: isEmpty },
  { kinds: ['PersistentVolume'], path: 'spec.claimRef', isPlaceholder: isUnboundClaim },
  ...each('Ingress.networking.k8s.io', 'spec.ingressClassName'),
  ...each('Job.batch', 'spec.selector', 'spec.template.metadata.labels.*'),
  ...each('Node', 'spec.podCIDR', 'spec.podCIDRs', 'spec.providerID', 'spec.taints', 'spec.unschedulable'),
  {
    kinds: ['Node'],
    path: 'spec.taints[]',
    only: (taint) => (textAt(taint, 'key') ?? '').startsWith('node.kubernetes.io/'),
  },
  ...['nodeName', 'serviceAccountName', 'imagePullSecrets', 'priorityClassName'].map((field) => ({
    kinds: ['Pod'],
    path: `spec.${field}`,
    isPlaceholder: isEmpty,
  })),
  ...['affinity', 'topologySpreadConstraints'].map((field) => ({
    kinds: ['Pod'],
    path: `spec.${field}`,
    isPlaceholder: isTermBeforeExpansion,
  })),
  ...each(
    'Pod',
    'spec.priority',
    'spec.preemptionPolicy',
    'spec.ephemeralContainers',
    'spec.tolerations[]',
    // From a RuntimeClass and a LimitRange.
    'spec.overhead',
    'spec.nodeSelector.*',
    'spec.containers[name].resources.requests.*',
    'spec.containers[name].resources.limits.*',
    'spec.initContainers[name].resources.requests.*',
    'spec.initContainers[name].resources.limits.*',
  ),
  { kinds: ['Pod'], path: 'spec.volumes[name]', only: isTokenVolume },
  { kinds: ['Pod'], path: 'spec.containers[name].volumeMounts[mountPath]', only: isTokenVolume },
  { kinds: ['Pod'], path: 'spec.initContainers[name].volumeMounts[mountPath]', only: isTokenVolume },
];
