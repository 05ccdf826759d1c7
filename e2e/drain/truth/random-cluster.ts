import * as fc from 'fast-check';

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const required = (value) => ({ requiredDuringSchedulingIgnoredDuringExecution: value });
const selecting = (app) => ({ matchLabels: { app } });

const affinity = (kind, term) => (spec) => {
  const terms = spec.affinity[kind]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  spec.affinity[kind] = required([...terms, term]);
};
const spread =
  (topologyKey, more = {}) =>
  (spec, { app }) => {
    if (spec.topologySpreadConstraints.some((other) => other.topologyKey === topologyKey)) return;
    const constraint = { topologyKey, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more };
    spec.topologySpreadConstraints.push({ ...constraint, labelSelector: selecting(app) });
  };
const nodeAffinity = (term) => (spec) =>
  (spec.affinity.nodeAffinity = required({ nodeSelectorTerms: [term] }));
const claim = (storageClassName, mode = 'ReadWriteOnce') => ({
  storageClassName,
  accessModes: [mode],
  resources: { requests: { storage: '1Gi' } },
});

/** Each edits a pod spec. One that returns a claim makes its workload a StatefulSet. */
const TRAITS = {
  sidecar: (spec) =>
    void (spec.initContainers = [
      { name: 'mesh', image: 'mesh', restartPolicy: 'Always', resources: { requests: { cpu: '150m' } } },
      { name: 'init', image: 'init', resources: { requests: { cpu: '700m' } } },
    ]),
  gpu: (spec) => void (spec.containers[0].resources.limits = { 'example.com/gpu': '1' }),
  tolerant: (spec) => void (spec.tolerations = [{ key: 'dedicated', operator: 'Exists' }]),
  selector: (spec) => void (spec.nodeSelector.disk = 'ssd'),
  generation: (spec) =>
    void nodeAffinity({ matchExpressions: [{ key: 'generation', operator: 'Gt', values: ['1'] }] })(spec),
  oneNode: (spec, { node }) =>
    void nodeAffinity({ matchFields: [{ key: 'metadata.name', operator: 'In', values: [node] }] })(spec),
  hostPort: (spec, { number }) =>
    void (spec.containers[0].ports = [{ containerPort: 80, hostPort: 8000 + (number % 4) }]),
  apartByHost: (spec, { app }) =>
    affinity('podAntiAffinity', { topologyKey: HOST, labelSelector: selecting(app) })(spec),
  apartByZone: (spec, { app }) =>
    affinity('podAntiAffinity', { topologyKey: ZONE, labelSelector: selecting(app) })(spec),
  avoidsOther: (spec, { other, cluster }) =>
    affinity('podAntiAffinity', {
      topologyKey: HOST,
      labelSelector: selecting(other),
      namespaceSelector: { matchLabels: { cluster } },
    })(spec),
  nearOther: (spec, { other }) =>
    affinity('podAffinity', { topologyKey: ZONE, labelSelector: selecting(other) })(spec),
  together: (spec, { app }) =>
    affinity('podAffinity', { topologyKey: ZONE, labelSelector: selecting(app) })(spec),
  zoneSpread: spread(ZONE),
  zoneSpreadByRevision: spread(ZONE, { matchLabelKeys: ['pod-template-hash'] }),
  hostSpread: spread(HOST),
  hostSpreadHonouringTaints: spread(HOST, { nodeTaintsPolicy: 'Honor' }),
  threeZones: spread(ZONE, { nodeTaintsPolicy: 'Honor', minDomains: 3 }),
  important: (spec) => void (spec.priorityClassName = 'important'),
  importantAndLarge(spec) {
    spec.priorityClassName = 'important';
    spec.containers[0].resources.requests.memory = '9Gi';
  },
  zonalVolume: () => claim('zonal'),
  exclusiveVolume: () => claim('zonal', 'ReadWriteOncePod'),
  scratchVolume: (spec) =>
    void (spec.volumes = [{ name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claim('zonal') } } }]),
};

const trait = fc.constantFrom(...Object.keys(TRAITS));
const sometimes = (oneIn) => fc.nat(oneIn - 1).map((value) => value === 0);

const recipe = (maxLoad) =>
  fc.record({
    nodes: fc.array(
      fc.record({
        cpu: fc.constantFrom(4, 4, 8),
        pods: fc.constantFrom(10, 110, 110, 110),
        isTainted: sometimes(8),
        hasSsd: sometimes(2),
        generation: fc.integer({ min: 1, max: 3 }),
        gpus: fc.constantFrom(0, 0, 2),
        attachLimit: fc.constantFrom(1, 2, 25),
      }),
      { minLength: 9, maxLength: 12, size: 'max' },
    ),
    workloads: fc.array(
      fc.record({
        replicas: fc.integer({ min: 1, max: 5 }),
        cpu: fc.constantFrom(100, 100, 250, 250, 500, 500, 1000, 1500),
        memory: fc.constantFrom(128, 256, 512, 1024, 3072),
        traits: fc.uniqueArray(trait, { maxLength: 2 }),
        number: fc.nat(1000),
      }),
      { minLength: 40, maxLength: 40 },
    ),
    /** What the workloads ask for, as a percentage of the CPU of the nodes that are not drained. */
    load: fc.integer({ min: Math.min(40, maxLoad), max: maxLoad }),
    drained: fc.integer({ min: 1, max: 3 }),
    concurrency: fc.constantFrom(1, 20),
  });

export function sampleRecipes(seed, count, maxLoad) {
  return fc.sample(recipe(maxLoad), { seed, numRuns: count, unbiased: true });
}

/** The nodes and workloads of a recipe. Labels keep it apart from other clusters on the same control plane. */
export function buildCluster({ nodes, workloads, load, drained }, cluster) {
  const names = nodes.map((_, index) => `${cluster}-${index}`);
  const meanCpu = nodes.reduce((sum, { cpu }) => sum + cpu * 1000, 0) / nodes.length;
  let room = (meanCpu * (nodes.length - drained) * load) / 100;
  return {
    nodes: nodes.map(({ cpu, pods, isTainted, hasSsd, generation, gpus, attachLimit }, index) => ({
      name: names[index],
      labels: {
        cluster,
        [ZONE]: `${cluster}-${index % 3}`,
        generation: `${generation}`,
        disk: hasSsd ? 'ssd' : 'hdd',
      },
      taints: isTainted ? [{ key: 'dedicated', value: 'batch', effect: 'NoSchedule' }] : [],
      allocatable: { cpu: `${cpu}`, memory: `${cpu * 3}Gi`, pods: `${pods}`, 'example.com/gpu': `${gpus}` },
      attachLimit,
    })),
    workloads: workloads
      .filter(({ replicas, cpu }) => (room -= replicas * cpu) >= 0)
      .map((workload, index) => {
        const [app, other] = [index, workload.number % Math.max(index, 1)].map((number) => `app-${number}`);
        return buildWorkload(workload, { cluster, app, other, node: names[workload.number % names.length] });
      }),
  };
}

function buildWorkload({ replicas, cpu, memory, traits, number }, context) {
  const { cluster, app } = context;
  const spec = {
    containers: [
      { name: 'app', image: 'app', resources: { requests: { cpu: `${cpu}m`, memory: `${memory}Mi` } } },
    ],
    nodeSelector: { cluster },
    affinity: {},
    topologySpreadConstraints: [],
  };
  const claimSpec = traits.map((name) => TRAITS[name](spec, { ...context, number })).find(Boolean);
  return {
    apiVersion: 'apps/v1',
    kind: claimSpec ? 'StatefulSet' : 'Deployment',
    metadata: { namespace: cluster, name: app },
    spec: {
      replicas,
      selector: selecting(app),
      template: { metadata: { labels: { app } }, spec },
      ...(claimSpec && {
        podManagementPolicy: 'Parallel',
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec }],
      }),
    },
  };
}
