import { describe, expect, it } from 'vitest';
import { Cluster } from './cluster/cluster.ts';
import { podAmounts } from './cluster/requests.ts';
import { Controllers } from './controllers.ts';
import { Fit } from './fit.ts';
import { Successors } from './replacement.ts';
import { quotaRefusal } from './rules/quota.ts';
import { simulate } from './simulation/simulate.ts';
import { trimPod } from './trim-pod.ts';
import { whyUnknown } from './unmodelled.ts';

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';

function node(name, { labels = {}, allocatable = {}, ...spec } = {}) {
  return {
    metadata: { name, labels: { [HOST]: name, ...labels } },
    spec,
    status: { allocatable: { cpu: '4', memory: '8Gi', pods: '110', ...allocatable } },
  };
}

let serial = 0;
function pod(app, nodeName, { cpu, ports, metadata = {}, status = {}, ...spec } = {}) {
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
      nodeName,
      containers: [{ name: 'app', ports, resources: { requests: cpu && { cpu } } }],
      ...spec,
    },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }], ...status },
  };
}

const zoned = (...zones) =>
  zones.map((zone, index) => node(`n${index + 1}`, { labels: zone ? { [ZONE]: zone } : {} }));
const required = (value) => ({ requiredDuringSchedulingIgnoredDuringExecution: value });
const term = (app, topologyKey = HOST, more = {}) => ({
  topologyKey,
  labelSelector: { matchLabels: { app } },
  ...more,
});
const near = (...terms) => ({ affinity: { podAffinity: required(terms) } });
const apart = (...terms) => ({ affinity: { podAntiAffinity: required(terms) } });
const onNodes = (...nodeSelectorTerms) => ({ affinity: { nodeAffinity: required({ nodeSelectorTerms }) } });
const spread = (topologyKey, more = {}) => ({
  topologySpreadConstraints: [
    { ...term('web', topologyKey), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more },
  ],
});
const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });
const TERMINATING = { metadata: { deletionTimestamp: new Date(0) } };

function storage({ volume = {}, labels, claim = {} } = {}, name = 'data') {
  const annotations = { 'pv.kubernetes.io/bind-completed': 'yes' };
  return {
    claims: [{ metadata: { namespace: 'shop', name, annotations }, spec: { volumeName: name, ...claim } }],
    volumes: [
      { metadata: { name, labels }, spec: { csi: { driver: 'disk', volumeHandle: name }, ...volume } },
    ],
    csiNodes: [],
    attachments: [],
  };
}
const claiming = (claimName = 'data') => ({
  volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
});

/** The nodes that take a pod of the app `web`. Residents are trimmed, as those of other nodes are in a plan. */
function feasible(spec, nodes, pods = [], more = {}) {
  const cluster = new Cluster({ nodes, pods: pods.map(trimPod), ...more });
  const filter = new Fit(cluster.describe(pod('web', undefined, spec)), cluster).filter();
  return cluster.nodes.flatMap((candidate) => (filter(candidate) ? [] : candidate.name)).join(' ');
}

describe('requests', () => {
  const container = (cpu, more = {}) => ({ name: cpu, resources: { requests: { cpu } }, ...more });
  const resized = (conditions) => ({
    conditions,
    containerStatuses: [
      { name: '900m', resources: { requests: { cpu: '200m' } }, allocatedResources: { cpu: '300m' } },
    ],
  });
  it.for([
    [
      'init containers peak over the sidecars before them',
      {
        containers: [container('100m'), container('200m')],
        initContainers: [
          container('500m'),
          container('150m', { restartPolicy: 'Always' }),
          container('400m'),
        ],
        overhead: { cpu: '10m' },
      },
      {},
      560,
    ],
    [
      'sidecars run beside containers',
      { containers: [container('1')], initContainers: [container('1', { restartPolicy: 'Always' })] },
      {},
      2000,
    ],
    [
      'a pod-level request replaces the sum',
      { containers: [container('1')], resources: { requests: { cpu: '3' } } },
      {},
      3000,
    ],
    ['a resize under way holds the larger size', { containers: [container('900m')] }, resized([]), 900],
    [
      'an infeasible resize holds what it has',
      { containers: [container('900m')] },
      resized([{ type: 'PodResizePending', reason: 'Infeasible' }]),
      300,
    ],
  ])('%s', ([, spec, status, millicores]) => {
    expect(podAmounts({ spec, status }).get('cpu')).toBe(millicores);
  });

  it('rounds only the total', () => {
    const half = { name: 'half', resources: { requests: { memory: '500m' } } };
    expect(podAmounts({ spec: { containers: [half, half] } }).get('memory')).toBe(1);
  });
});

describe('the filters', () => {
  const two = [node('n1'), node('n2')];
  const tainted = [
    node('n1', { taints: [{ key: 'gpu', value: 'yes', effect: 'NoExecute' }] }),
    node('n2', { taints: [{ key: 'old', effect: 'PreferNoSchedule' }] }),
  ];
  const sized = [node('n1', { labels: { size: '2' } }), node('n2', { labels: { size: '10' } }), node('n3')];
  const port = (more = {}) => ({ ports: [{ containerPort: 80, hostPort: 80, ...more }] });
  const elsewhere = { metadata: { namespace: 'other' } };
  const namespaces = [{ metadata: { name: 'shop' } }, { metadata: { name: 'other', labels: { team: 'a' } } }];
  const limit = (count) => ({
    csiNodes: [{ metadata: { name: 'n1' }, spec: { drivers: [{ name: 'disk', allocatable: { count } }] } }],
  });
  const twoDisks = {
    ...storage(),
    claims: [...storage().claims, ...storage({}, 'logs').claims],
    volumes: [...storage().volumes, ...storage({}, 'logs').volumes],
  };
  const gceDisk = (readOnly) => ({
    volumes: [{ name: 'disk', gcePersistentDisk: { pdName: 'a', readOnly } }],
  });
  const unbound = (more) => ({
    ...storage({
      claim: { volumeName: undefined, storageClassName: 'late', resources: { requests: { storage: '5Gi' } } },
    }),
    storageClasses: [
      { metadata: { name: 'late' }, provisioner: 'disk', volumeBindingMode: 'WaitForFirstConsumer', ...more },
    ],
  });

  it.for([
    [
      'an exact fit',
      { cpu: '1' },
      two,
      [pod('a', 'n1', { cpu: '3' }), pod('a', 'n2', { cpu: '3001m' })],
      'n1',
    ],
    ['overcommit of what it does not ask for', {}, two, [pod('a', 'n1', { cpu: '9' })], 'n1 n2'],
    ['the pod count', {}, [node('n1', { allocatable: { pods: '1' } }), node('n2')], [pod('a', 'n1')], 'n2'],
    [
      'finished and terminating pods',
      { cpu: '1' },
      two,
      [
        pod('a', 'n1', { cpu: '4', status: { phase: 'Failed' } }),
        pod('a', 'n2', { cpu: '4', ...TERMINATING }),
      ],
      'n1',
    ],
    [
      'a nominated pod',
      { cpu: '1' },
      two,
      [pod('a', undefined, { cpu: '4', status: { phase: 'Pending', nominatedNodeName: 'n1' } })],
      'n2',
    ],
    [
      'an extended resource',
      { overhead: { 'a.io/gpu': '1' } },
      [node('n1', { allocatable: { 'a.io/gpu': '1' } }), node('n2')],
      [],
      'n1',
    ],

    ['a cordon', {}, [node('n1', { unschedulable: true }), node('n2')], [], 'n2'],
    [
      'a tolerated cordon',
      { tolerations: [{ operator: 'Exists' }] },
      [node('n1', { unschedulable: true })],
      [],
      'n1',
    ],
    ['a taint', {}, tainted, [], 'n2'],
    ['a toleration', { tolerations: [{ key: 'gpu', value: 'yes' }] }, tainted, [], 'n1 n2'],
    ['a toleration of another value', { tolerations: [{ key: 'gpu', value: 'no' }] }, tainted, [], 'n2'],
    [
      'a toleration of another effect',
      { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] },
      tainted,
      [],
      'n2',
    ],

    ['a node selector', { nodeSelector: { size: '2' } }, sized, [], 'n1'],
    ['Gt, by number', onNodes(expression('size', 'Gt', '3')), sized, [], 'n2'],
    ['NotIn, without the label', onNodes(expression('size', 'NotIn', '2')), sized, [], 'n2 n3'],
    [
      'either of two terms',
      onNodes(expression('size', 'Lt', '3'), expression('size', 'DoesNotExist')),
      sized,
      [],
      'n1 n3',
    ],
    ['an empty and a malformed term', onNodes({}, expression('size', 'In')), sized, [], ''],
    [
      'a node name',
      onNodes({ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['n3'] }] }),
      sized,
      [],
      'n3',
    ],

    [
      'a host port',
      port(),
      two,
      [pod('a', 'n1', port({ hostIP: '192.0.2.1' })), pod('a', 'n2', port({ protocol: 'UDP' }))],
      'n2',
    ],
    [
      'a host port on other addresses',
      port({ hostIP: '192.0.2.1' }),
      two,
      [pod('a', 'n1', port({ hostIP: '::' }))],
      'n1 n2',
    ],
    [
      'the host ports of sidecars only',
      port(),
      two,
      [
        pod('a', 'n1', { initContainers: [port()] }),
        pod('a', 'n2', { initContainers: [{ ...port(), restartPolicy: 'Always' }] }),
      ],
      'n1',
    ],

    ['affinity by zone', near(term('db', ZONE)), zoned('a', 'a', 'b', ''), [pod('db', 'n1')], 'n1 n2'],
    [
      'two affinity terms that no one pod meets',
      near(term('db'), term('cache')),
      two,
      [pod('db', 'n1'), pod('cache', 'n1')],
      '',
    ],
    ['the first pod of a group', near(term('web', ZONE)), zoned('a', 'b', ''), [], 'n1 n2'],
    [
      'anti-affinity by zone',
      apart(term('db', ZONE)),
      zoned('a', 'a', 'b', ''),
      [pod('db', 'n1', TERMINATING)],
      'n3 n4',
    ],
    ["another pod's anti-affinity", {}, two, [pod('db', 'n1', apart(term('web')))], 'n2'],
    [
      "a term's own namespace",
      apart(term('db')),
      two,
      [pod('db', 'n1', { ...elsewhere, ...apart(term('web')) })],
      'n1 n2',
    ],
    [
      'a term for all namespaces',
      {},
      two,
      [
        pod('db', 'n1', { ...elsewhere, ...apart(term('web', HOST, { namespaceSelector: {} })) }),
        pod('a', 'n2'),
      ],
      'n2',
    ],
    [
      'a namespace selector',
      apart(term('db', HOST, { namespaceSelector: { matchLabels: { team: 'a' } } })),
      two,
      [pod('db', 'n1', elsewhere), pod('db', 'n2')],
      'n2',
      { namespaces },
    ],
    ['a term without a selector', apart({ topologyKey: HOST }), two, [pod('db', 'n1')], 'n1 n2'],
    [
      'a term with an empty selector',
      apart({ topologyKey: HOST, labelSelector: {} }),
      two,
      [pod('db', 'n1')],
      'n2',
    ],

    ['spread', spread(ZONE), zoned('a', 'a', 'b', ''), [pod('web', 'n1')], 'n3'],
    [
      'spread, without terminating pods or other namespaces',
      spread(HOST),
      two,
      [pod('web', 'n1', TERMINATING), pod('web', 'n1', elsewhere)],
      'n1 n2',
    ],
    ['spread over a tainted domain', spread(HOST), tainted, [pod('web', 'n2')], ''],
    [
      'spread that honours taints',
      spread(HOST, { nodeTaintsPolicy: 'Honor' }),
      tainted,
      [pod('web', 'n2')],
      'n2',
    ],
    [
      'spread that honours node affinity',
      { ...spread(HOST), nodeSelector: { size: '2' } },
      sized,
      [pod('web', 'n1')],
      'n1',
    ],
    [
      'spread that ignores it',
      { ...spread(HOST, { nodeAffinityPolicy: 'Ignore' }), nodeSelector: { size: '2' } },
      sized,
      [pod('web', 'n1')],
      '',
    ],
    ['too few domains', spread(HOST, { minDomains: 3 }), two, [pod('web', 'n1'), pod('web', 'n2')], ''],
    ['spread with an empty selector', spread(HOST, { labelSelector: {} }), two, [pod('web', 'n1')], 'n1 n2'],
    ['soft spread', spread(HOST, { whenUnsatisfiable: 'ScheduleAnyway' }), two, [pod('web', 'n1')], 'n1 n2'],

    [
      "a volume's node affinity",
      claiming(),
      zoned('a', 'b'),
      [],
      'n2',
      storage({
        volume: { nodeAffinity: { required: { nodeSelectorTerms: [expression(ZONE, 'In', 'b')] } } },
      }),
    ],
    [
      "a volume's beta zone label",
      claiming(),
      zoned('a', 'b', 'c', ''),
      [],
      'n1 n3 n4',
      storage({ labels: { 'failure-domain.beta.kubernetes.io/zone': 'a__c' } }),
    ],
    ['a missing claim', claiming('gone'), two, [], '', storage()],
    ['an unbound claim', claiming(), two, [], '', unbound({ volumeBindingMode: 'Immediate' })],
    [
      "a class's topology",
      claiming(),
      zoned('a', 'b'),
      [],
      'n1',
      unbound({ allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['a'] }] }] }),
    ],
    [
      "a class's capacity",
      claiming(),
      two,
      [],
      'n2',
      {
        ...unbound(),
        csiDrivers: [{ metadata: { name: 'disk' }, spec: { storageCapacity: true } }],
        capacities: [
          ['n1', '4Gi'],
          ['n2', '5Gi'],
        ].map(([name, capacity]) => ({
          storageClassName: 'late',
          capacity,
          nodeTopology: { matchLabels: { [HOST]: name } },
        })),
      },
    ],
    [
      'a ReadWriteOncePod claim in use',
      claiming(),
      two,
      [pod('a', 'n1', claiming())],
      '',
      storage({ claim: { accessModes: ['ReadWriteOncePod'] } }),
    ],
    [
      'an inline disk',
      gceDisk(true),
      two,
      [pod('a', 'n1', gceDisk(false)), pod('a', 'n2', gceDisk(true))],
      'n2',
    ],
    [
      'an attach limit',
      claiming(),
      two,
      [pod('a', 'n1', claiming('logs'))],
      'n2',
      { ...twoDisks, ...limit(1) },
    ],
    [
      'a volume that is already attached',
      claiming(),
      two,
      [pod('a', 'n1', claiming())],
      'n1 n2',
      { ...twoDisks, ...limit(1) },
    ],
    [
      'an attachment without a pod',
      claiming(),
      two,
      [],
      'n2',
      {
        ...twoDisks,
        ...limit(1),
        attachments: [
          { spec: { nodeName: 'n1', attacher: 'disk', source: { persistentVolumeName: 'logs' } } },
        ],
      },
    ],
  ])('%s', ([, spec, nodes, pods, expected, more]) => {
    expect(feasible(spec, nodes, pods, more)).toBe(expected);
  });

  it('count their reasons as the scheduler does', () => {
    const nodes = [
      node('n1', { unschedulable: true }),
      node('n2'),
      node('n3', { allocatable: { pods: '0' } }),
      tainted[0],
    ];
    const cluster = new Cluster({ nodes, pods: [] });
    expect(new Fit(cluster.describe(pod('web', undefined, { cpu: '5' })), cluster).explain()).toEqual([
      '2 nodes: insufficient cpu',
      '1 node: too many pods',
      '1 node: unschedulable',
      '1 node: untolerated taint {gpu: yes}',
    ]);
  });

  it.for([
    [{ schedulerName: 'volcano' }, 'volcano'],
    [{ schedulingGates: [{ name: 'kueue' }] }, 'gate kueue'],
    [{ resourceClaims: [{ name: 'gpu' }] }, 'dynamic resource allocation'],
    [{ workloadRef: { name: 'job' } }, 'gang'],
    [{ tolerations: [{ key: 'sla', operator: 'Gt', value: '9' }] }, 'operator Gt'],
    [claiming(), 'volumes could not be listed'],
    [claiming(), 'attach limits', { ...storage(), csiNodes: undefined }],
    [
      claiming(),
      'whichever volume is free',
      { ...unbound({ provisioner: 'kubernetes.io/no-provisioner' }), csiDrivers: [], capacities: [] },
    ],
    [
      apart(term('db', HOST, { namespaceSelector: { matchLabels: { team: 'a' } } })),
      'namespaces could not be listed',
    ],
    [
      apart(term('db', HOST, { namespaceSelector: expression('team', 'DoesNotExist') })),
      'labels that they lack',
      { namespaces },
    ],
    [
      {},
      'namespaces could not be listed',
      {
        pods: [
          pod('db', 'n1', apart(term('web', HOST, { namespaceSelector: { matchLabels: { team: 'a' } } }))),
        ],
      },
    ],
  ])('do not guess about %j', ([spec, reason, more]) => {
    const cluster = new Cluster({ nodes: two, pods: [], ...more });
    expect(whyUnknown(cluster.describe(pod('web', undefined, spec)), cluster)).toContain(reason);
  });
});

describe('a quota', () => {
  const quota = (hard, used, spec = {}) => [{ metadata: { name: 'team' }, spec, status: { hard, used } }];
  const full = (spec) => quota({ pods: '2' }, { pods: '2' }, spec);
  it.for([
    [full(), 'surge', 'exceeded quota team: pods'],
    [full(), 'evict', undefined],
    [quota({ pods: '1' }, { pods: '2' }), 'evict', 'exceeded quota team: pods'],
    [quota({ 'requests.cpu': '1' }, { 'requests.cpu': '500m' }), 'surge', undefined],
    [
      quota({ 'requests.cpu': '1' }, { 'requests.cpu': '501m' }),
      'surge',
      'exceeded quota team: requests.cpu',
    ],
    [full({ scopes: ['BestEffort'] }), 'surge', undefined],
    [full({ scopes: ['NotTerminating', 'NotBestEffort'] }), 'surge', 'exceeded quota team: pods'],
    [
      full({
        scopeSelector: {
          matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }],
        },
      }),
      'surge',
      undefined,
    ],
  ])('%j, on %s: %s', ([quotas, moment, refusal]) => {
    expect(quotaRefusal(pod('web', 'n1', { cpu: '500m' }), quotas, moment)).toBe(refusal);
  });
});

describe('a simulated drain', () => {
  /** Every pod of the waves' nodes moves, with the options in `move`. */
  async function play(nodes, pods, { waves = [['n1']], comesBack = false, move = {}, lists, ...more } = {}) {
    const ReplicaSet = pods.map(({ metadata }) => ({ metadata: { uid: metadata.labels.app } }));
    const successors = new Successors(new Controllers({ ReplicaSet, ...lists }), pods);
    const moves = pods
      .filter(({ spec }) => waves.flat().includes(spec.nodeName))
      .map((leaving) => ({ pod: leaving, ...successors.of(leaving), ...move }));
    const workloadOf = ({ metadata }) => metadata.labels.app;
    const forecast = await simulate({ nodes, pods, ...more }, { waves, comesBack, moves, workloadOf });
    const forecasts = moves.map((each) => forecast.moves.get(each));
    return {
      forecasts,
      results: forecasts.map(({ placement }) => placement.result).join(' '),
      outages: [...forecast.outages].sort().join(' '),
      stranded: Object.fromEntries(forecast.stranded),
    };
  }
  const onEach = (names, spec, app = 'web') => names.split(' ').map((name) => pod(app, name, spec));
  const three = zoned('a', 'b', 'c');
  const two = three.slice(0, 2);
  const everywhere = (spec) => onEach('n1 n2 n3', spec);
  const byRevision = { matchLabelKeys: ['pod-template-hash'] };

  it.for([
    ['hostname spread', three, everywhere(spread(HOST)), 'nowhere', 'fits'],
    ['the same, by revision', three, everywhere(spread(HOST, byRevision)), 'nowhere', 'nowhere'],
    [
      'the same, honouring taints',
      three,
      everywhere(spread(HOST, { nodeTaintsPolicy: 'Honor' })),
      'fits',
      'fits',
    ],
    [
      'the same, with minDomains',
      three,
      everywhere(spread(HOST, { nodeTaintsPolicy: 'Honor', minDomains: 3 })),
      'nowhere',
      'nowhere',
    ],
    [
      'anti-affinity by zone',
      zoned('a', 'b', 'a'),
      onEach('n1 n2', apart(term('web', ZONE))),
      'fits',
      'nowhere',
    ],
    ['affinity to itself', two, onEach('n1', near(term('web'))), 'fits', 'nowhere'],
    [
      'a ReadWriteOncePod claim',
      two,
      onEach('n1', claiming()),
      'fits',
      'nowhere',
      storage({ claim: { accessModes: ['ReadWriteOncePod'] } }),
    ],
    [
      'a selector for its own node',
      two,
      onEach('n1', { nodeSelector: { [HOST]: 'n1' } }),
      'pinned',
      'pinned',
    ],
  ])('tells eviction from surge: %s', async ([, nodes, pods, evicted, surged, more]) => {
    expect((await play(nodes, pods, more)).results).toBe(evicted);
    expect((await play(nodes, pods, { ...more, move: { surge: 'always' } })).results).toBe(surged);
    const [fallback] = (await play(nodes, pods, { ...more, move: { surge: 'always', fallsBack: true } }))
      .forecasts;
    expect(fallback.noSurge !== undefined).toBe(surged !== 'fits');
    expect(fallback.placement.result).toBe(surged === 'fits' ? 'fits' : evicted);
  });

  it('counts how many replicas of one workload have room', async () => {
    const pods = [...onEach('n1 n1 n1', { cpu: '1' }), pod('db', 'n2', { cpu: '2' })];
    const { results, stranded, forecasts } = await play(two, pods);
    expect([results, stranded]).toEqual(['fits fits nowhere', { web: 1 }]);
    expect(forecasts[2].placement.reasons).toEqual(['1 node: insufficient cpu', '1 node: unschedulable']);
  });

  it('calls it tight when two workloads race for one gap, and strands only one', async () => {
    const pods = [pod('a', 'n1', { cpu: '3' }), pod('b', 'n2', { cpu: '3' })];
    const { results, stranded } = await play(three, pods, { waves: [['n1', 'n2']] });
    expect([results, Object.values(stranded)]).toEqual(['tight tight', [1]]);
  });

  it('calls it tight when a small pod can take the only room for a large one', async () => {
    const pods = [
      pod('large', 'n1', { cpu: '3' }),
      pod('small', 'n1', { cpu: '1' }),
      pod('a', 'n2', { cpu: '1' }),
      pod('a', 'n3', { cpu: '3' }),
    ];
    expect((await play(three, pods)).results).toBe('tight fits');
  });

  it('lets a pod follow the one that it wants to be near', async () => {
    expect((await play(three, [pod('web', 'n1', near(term('db'))), pod('db', 'n1')])).results).toBe(
      'fits fits',
    );
  });

  it('does not rule out a pod that can be scheduled while its sibling still runs', async () => {
    expect((await play(three, onEach('n1 n1 n2 n3', spread(HOST)))).results).toBe('tight tight');
  });

  it('names the victims of preemption, and counts their outage', async () => {
    const victim = pod('batch', 'n2', { cpu: '3' });
    const pods = (more) => [
      ...onEach('n1', { cpu: '2', priority: 9, ...more }),
      pod('kept', 'n2', { cpu: '1' }),
      victim,
    ];
    const { forecasts, outages, stranded } = await play(two, pods());
    expect(forecasts[0].placement).toEqual({
      result: 'preempts',
      reasons: [expect.stringContaining(victim.metadata.name)],
    });
    expect([outages, stranded]).toEqual(['batch web', { batch: 1 }]);
    expect((await play(two, pods({ preemptionPolicy: 'Never' }))).results).toBe('nowhere');
  });

  it('does not rule out room that a terminating pod will free', async () => {
    expect(
      (await play(two, [pod('web', 'n1', { cpu: '1' }), pod('a', 'n2', { cpu: '4', ...TERMINATING })]))
        .results,
    ).toBe('tight');
  });

  it('does not call a pod stuck if it can come back to its cordoned node', async () => {
    const pods = [
      pod('web', 'n1', { cpu: '1', tolerations: [{ operator: 'Exists' }] }),
      pod('a', 'n2', { cpu: '4' }),
    ];
    expect((await play(two, pods)).results).toBe('unknown');
  });

  it('gives a rolled node back to the next wave, and a retired one not', async () => {
    const pods = [pod('a', 'n1', { cpu: '3' }), pod('b', 'n2', { cpu: '3' })];
    expect((await play(three, pods, { waves: [['n1'], ['n2']], comesBack: true })).results).toBe('fits fits');
    const ingress = everywhere({ ports: [{ containerPort: 80, hostPort: 80 }] });
    const roll = await play(three, ingress, { waves: [['n1'], ['n2'], ['n3']], comesBack: true });
    expect(roll).toMatchObject({ results: 'nowhere nowhere nowhere', outages: '', stranded: { web: 1 } });
  });

  it.for([
    ['the only replica', 'n1', {}, 'web'],
    ['all replicas on the node', 'n1 n1', {}, 'web'],
    ['a replica elsewhere', 'n1 n2', {}, ''],
    ['a budget', 'n1 n1', { isGuarded: true }, ''],
    ['a surge', 'n1', { surge: 'always' }, ''],
    ['a surge of the last Ready pod', 'n1 n1', { surge: 'needed' }, ''],
    [
      'a surge that gives way',
      'n1',
      { surge: 'needed', fallsBack: true, refusals: { surge: 'quota' } },
      'web',
    ],
  ])('foresees an outage, or none, with %s', async ([, names, move, outages]) => {
    expect((await play(three, onEach(names), { move })).outages).toBe(outages);
  });

  it('foresees the outage of replicas that a roll herds onto one node', async () => {
    expect((await play(two, onEach('n1 n2'), { waves: [['n1'], ['n2']], comesBack: true })).outages).toBe(
      'web',
    );
    expect((await play(three, onEach('n1 n2'), { waves: [['n1'], ['n2']], comesBack: true })).outages).toBe(
      '',
    );
  });

  describe('starts from what the controller will create', () => {
    const withTemplate = (spec) => ({
      lists: {
        ReplicaSet: [{ metadata: { uid: 'web' }, spec: { template: { spec: { containers: [], ...spec } } } }],
      },
    });
    const member = (ordinal, nodeName, spec = {}) => {
      const ownerReferences = [
        { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'db', uid: 'set', controller: true },
      ];
      return pod('db', nodeName, {
        ...spec,
        metadata: {
          name: `db-${ordinal}`,
          ownerReferences,
          labels: { app: 'db', 'controller-revision-hash': 'old' },
        },
      });
    };
    const set = (updateRevision) => ({
      lists: { StatefulSet: [{ metadata: { uid: 'set' }, spec: {}, status: { updateRevision } }] },
    });

    it('a gate in the template', async () => {
      expect(
        (await play(two, onEach('n1'), withTemplate({ schedulingGates: [{ name: 'kueue' }] }))).results,
      ).toBe('unknown');
    });

    it("the template's size, for a pod that was resized", async () => {
      const large = withTemplate({ containers: [{ name: 'app', resources: { limits: { cpu: '5' } } }] });
      expect((await play(two, onEach('n1', { cpu: '1' }), large)).results).toBe('fits');
      expect((await play(two, onEach('n1', { cpu: '1', metadata: { generation: 2 } }), large)).results).toBe(
        'nowhere',
      );
    });

    it('another revision of a StatefulSet', async () => {
      expect((await play(two, [member(0, 'n1')], set('new'))).results).toBe('unknown');
    });

    it('an ordered StatefulSet, which waits for its earlier pods', async () => {
      const { results, stranded } = await play(
        two,
        [member(0, 'n1', { cpu: '5' }), member(1, 'n1')],
        set('old'),
      );
      expect([results, stranded]).toEqual(['nowhere tight', { db: 2 }]);
    });
  });
});
