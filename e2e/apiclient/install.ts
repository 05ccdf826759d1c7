import { buildCrd } from './fixtures.ts';

/** The manifests of a small product, written as people write them: with defaults left out, and odd spellings. */
export function buildInstall(name, { image = 'app:1', password = 'hunter2' } = {}) {
  const labels = { app: name };
  const inNamespace = (apiVersion, kind, content) => ({
    apiVersion,
    kind,
    metadata: { namespace: name, name, labels },
    ...content,
  });
  const inCluster = (apiVersion, kind, content) => ({
    apiVersion,
    kind,
    metadata: { name, labels },
    ...content,
  });
  const container = {
    name: 'app',
    image,
    ports: [{ name: 'http', containerPort: 8080 }],
    env: [
      { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'EMPTY', value: '' },
    ],
    resources: { requests: { cpu: 0.5, memory: '1024Mi' }, limits: { cpu: '2000m' } },
    readinessProbe: { httpGet: { port: 'http' }, initialDelaySeconds: 0 },
    volumeMounts: [{ name: 'secret', mountPath: '/secret', readOnly: false }],
  };
  const template = (more = {}) => ({
    metadata: { labels, creationTimestamp: null },
    spec: {
      serviceAccountName: name,
      priorityClassName: name,
      hostNetwork: false,
      tolerations: [],
      containers: [container],
      volumes: [{ name: 'secret', secret: { secretName: name } }],
      ...more,
    },
  });
  const selector = { matchLabels: labels };
  const job = { template: template({ restartPolicy: 'Never' }) };
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '0.5Gi' } } };
  const rbac = 'rbac.authorization.k8s.io';
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
  const binding = (kind) => ({
    roleRef: { kind, name },
    subjects: [
      { kind: 'ServiceAccount', namespace: name, name },
      { kind: 'Group', name },
    ],
  });
  // No such resource exists, so the API server never calls out.
  const webhooks = [
    {
      name: 'check.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { service: { namespace: name, name }, caBundle: 'Cg==' },
      rules: [
        {
          apiGroups: ['nowhere.example.com'],
          apiVersions: ['v1'],
          operations: ['CREATE'],
          resources: ['none'],
        },
      ],
    },
  ];
  const crd = buildCrd(`Thing${name.replaceAll('-', '')}`);
  const cpu = { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } };
  const backend = { service: { name, port: { name: 'http' } } };
  return [
    inCluster('v1', 'Namespace'),
    crd,
    inCluster('scheduling.k8s.io/v1', 'PriorityClass', { value: 1000 }),
    inCluster('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/disk' }),
    inCluster(`${rbac}/v1`, 'ClusterRole', { rules }),
    inCluster(`${rbac}/v1`, 'ClusterRoleBinding', binding('ClusterRole')),
    inCluster('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', { webhooks }),
    inCluster('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', { webhooks }),
    inNamespace('v1', 'ServiceAccount'),
    inNamespace(`${rbac}/v1`, 'Role', { rules }),
    inNamespace(`${rbac}/v1`, 'RoleBinding', binding('Role')),
    inNamespace('v1', 'ConfigMap', { data: {} }),
    inNamespace('v1', 'Secret', { stringData: { password } }),
    inNamespace('v1', 'LimitRange', {
      spec: { limits: [{ type: 'Container', default: { memory: '2048Mi' } }] },
    }),
    inNamespace('v1', 'Service', {
      spec: { type: 'NodePort', selector: labels, ports: [{ name: 'http', port: 80 }] },
    }),
    inNamespace('v1', 'PersistentVolumeClaim', { spec: claim }),
    inNamespace('v1', 'Pod', { spec: template().spec }),
    inNamespace('apps/v1', 'Deployment', {
      spec: { selector, strategy: {}, template: template() },
      status: {},
    }),
    inNamespace('apps/v1', 'DaemonSet', { spec: { selector, template: template() } }),
    inNamespace('apps/v1', 'StatefulSet', {
      spec: {
        selector,
        template: template(),
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
      },
    }),
    inNamespace('batch/v1', 'Job', { spec: job }),
    inNamespace('batch/v1', 'CronJob', { spec: { schedule: '@daily', jobTemplate: { spec: job } } }),
    inNamespace('policy/v1', 'PodDisruptionBudget', { spec: { selector, minAvailable: '50%' } }),
    inNamespace('autoscaling/v2', 'HorizontalPodAutoscaler', {
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
        maxReplicas: 5,
        metrics: [{ type: 'Resource', resource: cpu }],
      },
    }),
    inNamespace('networking.k8s.io/v1', 'Ingress', { spec: { defaultBackend: backend } }),
    inNamespace('networking.k8s.io/v1', 'NetworkPolicy', {
      spec: { podSelector: {}, ingress: [{ ports: [{ port: 80 }] }] },
    }),
    inNamespace('example.com/v1', crd.spec.names.kind, { spec: { size: 1 } }),
  ];
}
