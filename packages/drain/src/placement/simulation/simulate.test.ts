import { describe, expect, it } from 'vitest';
import { Cluster } from '../cluster/cluster.ts';
import { Controllers } from '../controllers.ts';
import {
  apart,
  claiming,
  HOST,
  near,
  node,
  pod,
  spread,
  storage,
  term,
  TERMINATING,
  ZONE,
  zoned,
} from '../objects.test-support.ts';
import { Pacer } from '../pacer.ts';
import { Successors } from '../replacement.ts';
import { simulate } from './simulate.ts';

describe('a simulated drain', () => {
  /** Every pod of the waves' nodes moves, with the options in `move`. */
  async function play(nodes, pods, { waves = [['n1']], comesBack = false, move = {}, lists, ...more } = {}) {
    const ReplicaSet = pods.map(({ metadata }) => ({ metadata: { uid: metadata.labels.app } }));
    const snapshot = { nodes, pods, ...more };
    const controllers = new Controllers({ ReplicaSet, ...lists });
    const pacer = new Pacer();
    const successors = await Successors.in(
      { snapshot, controllers, quotas: [], hasNodesAndPods: true },
      pacer,
    );
    const moves = pods
      .filter(({ spec }) => waves.flat().includes(spec.nodeName))
      .map((leaving) => ({ pod: leaving, ...successors.of(leaving), ...move }));
    const workloadOf = ({ metadata }) => metadata.labels.app;
    const forecast = await simulate(
      await Cluster.of(snapshot, pacer),
      { waves, comesBack, moves, workloadOf },
      pacer,
    );
    const forecasts = moves.map((each) => forecast.moves.get(each));
    return {
      forecasts,
      results: forecasts.map(({ placement }) => placement.result).join(' '),
      preempted: Object.fromEntries(forecast.preempted),
      strandedAfter: Object.fromEntries(forecast.strandedAfter),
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
    const [fallback] = (await play(nodes, pods, { ...more, move: { surges: true } })).forecasts;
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

  it('names the victims of preemption, and counts them', async () => {
    const victim = pod('batch', 'n2', { cpu: '3' });
    const pods = (more) => [
      ...onEach('n1', { cpu: '2', priority: 9, ...more }),
      pod('kept', 'n2', { cpu: '1' }),
      victim,
    ];
    const { forecasts, preempted, stranded } = await play(two, pods());
    expect(forecasts[0].placement).toEqual({
      result: 'preempts',
      reasons: [expect.stringContaining(victim.metadata.name)],
    });
    expect([preempted, stranded]).toEqual([{ batch: 1 }, { batch: 1 }]);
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
    expect(roll).toMatchObject({ results: 'nowhere nowhere nowhere', stranded: { web: 1 } });
    expect(roll.strandedAfter).toEqual({});
  });

  it('takes no node that is being removed, whatever the pod tolerates', async () => {
    const nodes = [
      node('n1'),
      node('n2', { taints: [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }] }),
    ];
    const { forecasts } = await play(
      nodes,
      onEach('n1', { tolerations: [{ key: 'karpenter.sh/disrupted', operator: 'Exists' }] }),
    );
    expect(forecasts[0].placement).toEqual({
      result: 'nowhere',
      reasons: ['1 node: being removed', '1 node: unschedulable'],
    });
  });

  it('finds the only room among many nodes, and counts why the others have none', async () => {
    const nodes = Array.from({ length: 200 }, (_, index) =>
      node(`n${index + 1}`, { allocatable: { cpu: index === 150 ? '4' : '1' } }),
    );
    const { results, forecasts } = await play(nodes, onEach('n1 n1 n1', { cpu: '2' }));
    expect(results).toBe('fits fits nowhere');
    expect(forecasts[2].placement.reasons).toEqual(['199 nodes: insufficient cpu', '1 node: unschedulable']);
  });

  it.for([
    ['a device that DRA serves', { status: { extendedResourceClaimStatus: {} } }],
    ['a pod-level resize', { resources: { requests: { cpu: '1' } }, metadata: { generation: 2 } }],
    ['user namespaces on the host network', { hostNetwork: true, hostUsers: false }],
    [
      'a restart of all containers',
      { containers: [{ name: 'app', restartPolicyRules: [{ action: 'RestartAllContainers' }] }] },
    ],
    [
      'a driver that nodes must have',
      claiming(),
      {
        ...storage(),
        csiDrivers: [{ metadata: { name: 'disk' }, spec: { preventPodSchedulingIfMissing: true } }],
      },
    ],
  ])('does not guess about %s', async ([, spec, more]) => {
    expect((await play(two, onEach('n1', spec), more)).results).toBe('unknown');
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
