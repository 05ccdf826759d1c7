// Pods as a production cluster holds them.
import { createHash } from 'node:crypto';
import type { V1EnvVar, V1Pod } from '@kubernetes/client-node';

const hex = (seed: string | number, length: number): string =>
  createHash('sha256').update(String(seed)).digest('hex').slice(0, length);
const uid = (seed: string | number): string =>
  hex(seed, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
// Times are strings, as on the wire.
const at = (seconds: number): string => new Date(1.79e12 + seconds * 1000).toISOString().replace('.000', '');
const fieldsOf = (value: unknown): object =>
  Array.isArray(value)
    ? Object.fromEntries(
        value
          .filter((item) => item?.name ?? item?.type)
          .map((item) => [
            `k:${JSON.stringify({ name: item.name ?? item.type })}`,
            { '.': {}, ...fieldsOf(item) },
          ]),
      )
    : value && typeof value === 'object'
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldsOf(inner)]))
      : {};

/** Pod `index` of a cluster whose Deployments have `replicas` pods each: an app, a sidecar, a kubelet's status. */
export function realisticPod(index: number, replicas = 10): V1Pod {
  const workload = Math.floor(index / replicas),
    app = `service-${workload}`,
    hash = hex(app, 10),
    node = index % 500;
  const token = `kube-api-access-${hex(`t${index}`, 5)}`,
    born = index * 7;
  const mounts = [
    { name: 'config', mountPath: '/etc/app', readOnly: true },
    { name: token, readOnly: true, mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' },
  ];
  const probe = (path: string) => ({
    httpGet: { path, port: 8080, scheme: 'HTTP' },
    timeoutSeconds: 1,
    periodSeconds: 10,
    successThreshold: 1,
    failureThreshold: 3,
  });
  const container = (name: string, image: string, env: V1EnvVar[]) => ({
    name,
    image,
    ports: [{ name: `${name}-http`, containerPort: 8080, protocol: 'TCP' }],
    env,
    resources: {
      limits: { memory: `${256 * (1 + (workload % 4))}Mi` },
      requests: { cpu: `${50 * (1 + (workload % 7))}m`, memory: '128Mi' },
    },
    volumeMounts: mounts,
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/readyz'),
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    imagePullPolicy: 'IfNotPresent',
    securityContext: {
      capabilities: { drop: ['ALL'] },
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
    },
  });
  const containers = [
    container('app', `registry.example.com/team-${workload % 40}/${app}:1.${workload % 90}.0`, [
      ...Array.from({ length: 8 }, (_, i) => ({
        name: `SETTING_${i}`,
        value: `${app}-${hex(`${app}${i}`, 12)}`,
      })),
      { name: 'POD_NAME', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.name' } } },
    ]),
    container('proxy', 'registry.example.com/mesh/proxy:1.24.2', [{ name: 'SERVICE', value: app }]),
  ];
  const metadata = {
    name: `${app}-${hash}-${hex(`n${index}`, 5)}`,
    generateName: `${app}-${hash}-`,
    namespace: `team-${workload % 40}`,
    uid: uid(index),
    resourceVersion: String(1_000_000 + index),
    generation: 1,
    creationTimestamp: at(born),
    labels: {
      'app.kubernetes.io/name': app,
      'app.kubernetes.io/part-of': `team-${workload % 40}`,
      'pod-template-hash': hash,
    },
    annotations: { 'checksum/config': hex(`c${app}`, 64), 'prometheus.io/scrape': 'true' },
    ownerReferences: [
      {
        apiVersion: 'apps/v1',
        kind: 'ReplicaSet',
        name: `${app}-${hash}`,
        uid: uid(app),
        controller: true,
        blockOwnerDeletion: true,
      },
    ],
  };
  const spec = {
    volumes: [
      { name: 'config', configMap: { name: app, defaultMode: 420 } },
      {
        name: token,
        projected: {
          sources: [
            { serviceAccountToken: { expirationSeconds: 3607, path: 'token' } },
            { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
            {
              downwardAPI: {
                items: [
                  { path: 'namespace', fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.namespace' } },
                ],
              },
            },
          ],
          defaultMode: 420,
        },
      },
    ],
    containers,
    restartPolicy: 'Always',
    terminationGracePeriodSeconds: 30,
    dnsPolicy: 'ClusterFirst',
    serviceAccountName: app,
    serviceAccount: app,
    nodeName: `node-${node}.zone-${node % 3}.example.internal`,
    securityContext: { runAsNonRoot: true },
    schedulerName: 'default-scheduler',
    tolerations: ['not-ready', 'unreachable'].map((key) => ({
      key: `node.kubernetes.io/${key}`,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: 300,
    })),
    priority: 0,
    enableServiceLinks: true,
    preemptionPolicy: 'PreemptLowerPriority',
  };
  const hostIP = `192.0.2.${node % 250}`,
    podIP = `100.${64 + (index >> 16)}.${(index >> 8) & 255}.${index & 255}`;
  const status = {
    phase: 'Running',
    conditions: (
      [
        ['PodReadyToStartContainers', 2],
        ['Initialized', 0],
        ['Ready', 5],
        ['ContainersReady', 5],
        ['PodScheduled', 0],
      ] as const
    ).map(([type, after]) => ({
      type,
      status: 'True',
      lastProbeTime: null,
      lastTransitionTime: at(born + after),
    })),
    hostIP,
    hostIPs: [{ ip: hostIP }],
    podIP,
    podIPs: [{ ip: podIP }],
    startTime: at(born),
    containerStatuses: containers.map(({ name, image, resources }) => ({
      name,
      state: { running: { startedAt: at(born + 2) } },
      lastState: {},
      ready: true,
      restartCount: 0,
      image,
      imageID: `${image.split(':')[0]}@sha256:${hex(image, 64)}`,
      containerID: `containerd://${hex(name + index, 64)}`,
      started: true,
      allocatedResources: resources.requests,
      resources,
      volumeMounts: mounts.map((mount) => ({ ...mount, recursiveReadOnly: 'Disabled' })),
    })),
    qosClass: 'Burstable',
  };
  const managed = (manager: string, fields: object) => ({
    manager,
    operation: 'Update',
    apiVersion: 'v1',
    time: at(born),
    fieldsType: 'FieldsV1',
    fieldsV1: fieldsOf(fields),
  });
  const managedFields = [
    managed('kube-controller-manager', { metadata, spec }),
    { ...managed('kubelet', { status: { ...status, containerStatuses: {} } }), subresource: 'status' },
  ];
  return { metadata: { ...metadata, managedFields }, spec, status } as unknown as V1Pod;
}
