import type {
  V1ContainerPort,
  V1Node,
  V1NodeSpec,
  V1ObjectMeta,
  V1Pod,
  V1PodAffinityTerm,
  V1PodSpec,
  V1PodStatus,
} from '@kubernetes/client-node';

type Strings = Record<string, string>;
type Spec = Partial<V1PodSpec>;

export const HOST = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';

export function node(
  name: string,
  { labels = {}, allocatable = {}, ...spec }: V1NodeSpec & { labels?: Strings; allocatable?: Strings } = {},
): V1Node {
  return {
    metadata: { name, labels: { [HOST]: name, ...labels } },
    spec,
    status: { allocatable: { cpu: '4', memory: '8Gi', pods: '110', ...allocatable } },
  };
}

interface PodParts extends Spec {
  cpu?: string;
  ports?: V1ContainerPort[];
  metadata?: V1ObjectMeta;
  status?: V1PodStatus;
}

let serial = 0;
export function pod(
  app: string,
  nodeName: string | undefined,
  { cpu, ports, metadata = {}, status = {}, ...spec }: PodParts = {},
): V1Pod {
  const name = `${app}-${serial++}`;
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: app, uid: app, controller: true },
  ];
  return {
    metadata: {
      namespace: 'shop',
      name,
      labels: { app, 'pod-template-hash': 'h' },
      ownerReferences,
      ...metadata,
    },
    spec: {
      ...(nodeName !== undefined && { nodeName }),
      containers: [{ name: 'app', ...(ports && { ports }), resources: cpu ? { requests: { cpu } } : {} }],
      ...spec,
    },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }], ...status },
  };
}

export const zoned = (...zones: (string | undefined)[]): V1Node[] =>
  zones.map((zone, index) => node(`n${index + 1}`, { labels: zone ? { [ZONE]: zone } : {} }));
export const required = <T>(value: T): { requiredDuringSchedulingIgnoredDuringExecution: T } => ({
  requiredDuringSchedulingIgnoredDuringExecution: value,
});
export const term = (app: string, topologyKey: string = HOST, more: object = {}): V1PodAffinityTerm => ({
  topologyKey,
  labelSelector: { matchLabels: { app } },
  ...more,
});
export const near = (...terms: V1PodAffinityTerm[]): Spec => ({ affinity: { podAffinity: required(terms) } });
export const apart = (...terms: V1PodAffinityTerm[]): Spec => ({
  affinity: { podAntiAffinity: required(terms) },
});
export const spread = (topologyKey: string, more: object = {}): Spec => ({
  topologySpreadConstraints: [
    { ...term('web', topologyKey), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more },
  ],
});
export const TERMINATING: PodParts = { metadata: { deletionTimestamp: new Date(0) } };

export function storage(
  { volume = {}, labels, claim = {} }: { volume?: object; labels?: Strings; claim?: object } = {},
  name = 'data',
): Record<string, object[]> {
  const annotations = { 'pv.kubernetes.io/bind-completed': 'yes' };
  return {
    claims: [{ metadata: { namespace: 'shop', name, annotations }, spec: { volumeName: name, ...claim } }],
    volumes: [
      { metadata: { name, labels }, spec: { csi: { driver: 'disk', volumeHandle: name }, ...volume } },
    ],
    csiNodes: [],
    csiDrivers: [],
    attachments: [],
  };
}
export const claiming = (claimName = 'data'): Spec => ({
  volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
});
