import { groupOf, isBuiltIn, type Resource } from '../objects/resource.ts';

/** Where a field's value is, as paths to try in order, and what the server selects by when all are unset. */
export interface SelectableField {
  paths: readonly string[];
  unset: string;
}

type Fields = Record<string, SelectableField>;

const REFERENCE = ['kind', 'namespace', 'name', 'uid', 'apiVersion', 'resourceVersion', 'fieldPath'];
// The server accepts such a field, but gives it no value.
const ALWAYS_EMPTY: SelectableField = { paths: [], unset: '' };

const at = (path: string, unset = ''): SelectableField => ({ paths: [path], unset });
const strings = (...paths: string[]): Fields => Object.fromEntries(paths.map((path) => [path, at(path)]));

const FIELDS_BY_KIND: Record<string, Fields> = {
  '/Event': {
    ...strings(
      'reason',
      'type',
      'reportingComponent',
      ...REFERENCE.map((field) => `involvedObject.${field}`),
    ),
    source: { paths: ['source.component', 'reportingComponent'], unset: '' },
  },
  '/Namespace': strings('status.phase'),
  '/Node': { 'spec.unschedulable': at('spec.unschedulable', 'false') },
  '/Pod': {
    ...strings('spec.nodeName', 'spec.restartPolicy', 'spec.schedulerName', 'spec.serviceAccountName'),
    ...strings('status.phase', 'status.podIP', 'status.nominatedNodeName'),
    'spec.host': at('spec.nodeName'),
    'spec.hostNetwork': at('spec.hostNetwork', 'false'),
    'status.podIPs': ALWAYS_EMPTY,
  },
  '/ReplicationController': { 'status.replicas': at('status.replicas', '0') },
  '/Secret': strings('type'),
  // From Kubernetes 1.31.
  '/Service': strings('spec.clusterIP', 'spec.type'),
  'batch/Job': { 'status.successful': at('status.succeeded', '0') },
  'certificates.k8s.io/CertificateSigningRequest': strings('spec.signerName'),
  'certificates.k8s.io/ClusterTrustBundle': strings('spec.signerName'),
  'events.k8s.io/Event': strings(
    'reason',
    'type',
    'reportingController',
    ...REFERENCE.map((field) => `regarding.${field}`),
  ),
  'resource.k8s.io/ResourceSlice': strings('spec.nodeName', 'spec.driver'),
};

/** The fields by which the server selects a built-in kind. `undefined` for a custom one, whose CRD decides. */
export function selectableFields({
  apiVersion,
  kind,
  namespaced,
}: Resource): Map<string, SelectableField> | undefined {
  if (!isBuiltIn(apiVersion)) return undefined;
  const own = FIELDS_BY_KIND[`${groupOf(apiVersion)}/${kind}`];
  // A cluster-scoped kind accepts a namespace only if it has no fields of its own.
  const common =
    namespaced || !own ? strings('metadata.name', 'metadata.namespace') : strings('metadata.name');
  return new Map(Object.entries({ ...common, ...own }));
}
