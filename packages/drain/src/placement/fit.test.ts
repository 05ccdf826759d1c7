import { describe, expect, it } from 'vitest';
import { Cluster } from './cluster/cluster.ts';
import { Fit } from './fit.ts';
import {
  apart,
  claiming,
  HOST,
  near,
  node,
  pod,
  required,
  spread,
  storage,
  term,
  TERMINATING,
  ZONE,
  zoned,
} from './objects.test-support.ts';
import { Pacer } from './pacer.ts';
import { trimPod } from './trim-pod.ts';
import { whyUnknown } from './unmodelled.ts';

const onNodes = (...nodeSelectorTerms) => ({ affinity: { nodeAffinity: required({ nodeSelectorTerms }) } });
const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });

/** The nodes that take a pod of the app `web`. Residents are trimmed, as those of other nodes are in a plan. */
async function feasible(spec, nodes, pods = [], more = {}) {
  const cluster = await Cluster.of({ nodes, pods: pods.map(trimPod), ...more }, new Pacer());
  const filter = new Fit(cluster.describe(pod('web', undefined, spec)), cluster).filter();
  return cluster.nodes.flatMap((candidate) => (filter(candidate) ? [] : candidate.name)).join(' ');
}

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
  ])('%s', async ([, spec, nodes, pods, expected, more]) => {
    expect(await feasible(spec, nodes, pods, more)).toBe(expected);
  });

  it('count their reasons as the scheduler does', async () => {
    const nodes = [
      node('n1', { unschedulable: true }),
      node('n2'),
      node('n3', { allocatable: { pods: '0' } }),
      tainted[0],
    ];
    const cluster = await Cluster.of({ nodes, pods: [] }, new Pacer());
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
  ])('do not guess about %j', async ([spec, reason, more]) => {
    const cluster = await Cluster.of({ nodes: two, pods: [], ...more }, new Pacer());
    expect(whyUnknown(cluster.describe(pod('web', undefined, spec)), cluster)).toContain(reason);
  });
});
