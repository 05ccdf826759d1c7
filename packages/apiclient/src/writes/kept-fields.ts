import { isSameJson } from '@keelson/core/toolkit';
import { listAt, recordAt, textAt, valueAt, type Wire } from '../wire.ts';

/** Something that `createOrUpdate` keeps whoever owns it, unless the manifest names it. */
export interface KeptField {
  /** `Kind.group`, or `Kind` in the core group. Default: every kind. */
  kinds?: readonly string[];
  /** `a.b` is one value, `a.*` each key of a map, and `a[key]` each entry of a list (`a[]`: by its whole value). */
  path: string;
  when?: (manifest: Wire) => boolean;
  /** Of a list's entries, only these are kept. */
  only?: (entry: unknown) => boolean;
  /** A desired value that counts as unset, such as the `""` that a manifest holds until a controller fills it in. */
  isPlaceholder?: (desired: unknown, live: unknown) => boolean;
}

const WEBHOOKS = ['Mutating', 'Validating'].map(
  (type) => `${type}WebhookConfiguration.admissionregistration.k8s.io`,
);

const isEmpty = (value: unknown): boolean => value === '' || (Array.isArray(value) && value.length === 0);
// Generators write a newline (`Cg==`), or the two characters `\n` (`XG4=`), where a bundle was once required.
const isBlankBundle = (value: unknown): boolean =>
  typeof value === 'string' && /^(\s|\\n)*$/.test(Buffer.from(value, 'base64').toString());
const isUnboundClaim = (desired: unknown, live: unknown): boolean =>
  Object.entries(recordAt(desired)).every(([field, value]) => value === valueAt(live, field));
// At a pod's creation, the server turns `matchLabelKeys` into requirements of the term's selector.
const isTermBeforeExpansion = (desired: unknown, live: unknown): boolean =>
  isSameJson(withoutExpandedKeys(desired), withoutExpandedKeys(live));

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
  // Losing one of these would skip a clean-up, orphan the object or scale it down.
  { path: 'metadata.finalizers[]' },
  { path: 'metadata.ownerReferences[uid]' },
  { path: 'metadata.generateName' },
  { path: 'status' },
  { path: 'spec.replicas' },

  // Manifests hold placeholders for what controllers and admission fill in.
  {
    kinds: ['ClusterRole.rbac.authorization.k8s.io'],
    path: 'rules',
    when: (manifest) => Boolean(manifest['aggregationRule']),
    isPlaceholder: isEmpty,
  },
  { kinds: WEBHOOKS, path: 'webhooks[name].clientConfig.caBundle', isPlaceholder: isBlankBundle },
  { kinds: ['APIService.apiregistration.k8s.io'], path: 'spec.caBundle', isPlaceholder: isBlankBundle },
  {
    kinds: ['CustomResourceDefinition.apiextensions.k8s.io'],
    path: 'spec.conversion.webhook.clientConfig.caBundle',
    when: (manifest) => Boolean(valueAt(manifest, 'spec', 'conversion', 'webhook')),
    isPlaceholder: isBlankBundle,
  },
  { kinds: ['PersistentVolumeClaim'], path: 'spec.volumeName', isPlaceholder: isEmpty },
  { kinds: ['PersistentVolume'], path: 'spec.claimRef', isPlaceholder: isUnboundClaim },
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

  // These have one owner for all their entries, though admission and controllers add to them.
  { kinds: ['Pod'], path: 'spec.tolerations[]' },
  { kinds: ['Pod'], path: 'spec.nodeSelector.*' },
  {
    kinds: ['Node'],
    path: 'spec.taints[]',
    only: (taint) => (textAt(taint, 'key') ?? '').startsWith('node.kubernetes.io/'),
  },
];
