import { describe, expect, it } from 'vitest';
import { HOST } from '../placement/objects.test-support.ts';
import { budget, clientFor, readyNode, workload } from './cluster.test-support.ts';
import { planDrain } from './plan-drain.ts';
import { planDrains } from './plan-drains.ts';

const roomy = [readyNode('n1'), readyNode('n2'), readyNode('n3')];
const full = [readyNode('n1'), readyNode('n2', { allocatable: { cpu: '0' } })];
const web = (places, parts) => workload('web', places, { cpu: '1', ...parts });
const db = (places, parts) =>
  web(places, { kind: 'StatefulSet', owner: { podManagementPolicy: 'Parallel' }, ...parts });
const pinned = { nodeSelector: { [HOST]: 'n1' } };
const recreate = { owner: { strategy: { type: 'Recreate' } } };
const KUBECTL = { surge: false, allowDowntime: 'lasting' };
const FORBIDDEN = {
  code: 403,
  message: 'pods "web-x" is forbidden: violates PodSecurity "restricted:latest"',
};

/** Such as `blocked, refuse: lasting no-room`. */
function summary({ verdict, pods }, [{ downtime, cause }]) {
  return `${verdict}, ${pods.map(({ action }) => action).join(' ')}: ${[downtime, cause].join(' ').trim()}`;
}

describe('the plan of one node', () => {
  const karpenter = readyNode('n9', { labels: { 'karpenter.sh/nodepool': 'a' }, allocatable: { cpu: '0' } });
  const status = { kind: 'ConfigMap', metadata: { name: 'cluster-autoscaler-status' } };
  const leaving = readyNode('n4', {
    taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }],
  });
  const quota = {
    kind: 'ResourceQuota',
    metadata: { namespace: 'shop' },
    status: { hard: { pods: '1' }, used: { pods: '1' } },
  };
  const bare = web('n1', { metadata: { ownerReferences: [] } });
  const elsewhere = { schedulerName: 'other' };

  it.for([
    ['a single replica', [roomy, web('n1')], {}, 'slow, surge: none'],
    ['a survivor', [roomy, web('n1 n2')], {}, 'ready, evict: none'],
    ['a survivor, and no room', [full, web('n1 n2')], {}, 'ready, evict: none'],
    ['a survivor on a node that is being removed', [roomy, leaving, web('n1 n4')], {}, 'slow, surge: none'],
    ['two replicas on the node', [roomy, web('n1 n1')], {}, 'slow, surge evict: none'],
    ['two that cannot surge', [roomy, db('n1 n1')], {}, 'slow, evict evict: none'],
    ['two, evicted as kubectl does', [roomy, web('n1 n1')], KUBECTL, 'ready, evict evict: brief no-surge'],
    [
      'two, with room for one',
      [roomy.slice(0, 2), web('n1 n1', { cpu: '3' })],
      KUBECTL,
      'ready, evict evict: brief no-surge',
    ],
    ['two under a budget', [roomy, web('n1 n1'), budget('web', 1, 2)], KUBECTL, 'slow, evict evict: none'],
    ['no surges', [roomy, web('n1')], { surge: false }, 'ready, evict: brief no-surge'],
    ['a StatefulSet', [roomy, db('n1')], {}, 'ready, evict: brief no-surge'],
    ['a quota that only the original fills', [roomy, quota, web('n1')], {}, 'ready, evict: brief no-surge'],
    ['no downtime allowed', [roomy, db('n1')], { allowDowntime: 'none' }, 'blocked, refuse: brief no-surge'],
    [
      'none allowed by name',
      [roomy, db('n1')],
      { allowDowntime: async ({ name }) => (name === 'web' ? 'none' : 'brief') },
      'blocked, refuse: brief no-surge',
    ],
    ['no room', [full, web('n1')], {}, 'blocked, surge: lasting no-room'],
    ['no room, and Karpenter', [full, karpenter, web('n1')], {}, 'slow, surge: none'],
    ['no room, and cluster-autoscaler', [full, status, web('n1')], {}, 'slow, surge: none'],
    ['no room for a StatefulSet', [full, karpenter, db('n1')], {}, 'blocked, refuse: lasting no-room'],
    [
      'no room, but permission',
      [full, web('n1')],
      { allowDowntime: 'lasting' },
      'ready, evict: lasting no-room',
    ],
    [
      'no room, and a fallback',
      [full, web('n1')],
      { surge: { otherwise: 'evict' } },
      'blocked, surge: lasting no-room',
    ],
    ['no room, and a deadline', [full, db('n1')], { deleteAfterMs: 1000 }, 'slow, delete: lasting no-room'],
    ['a pod that needs its node', [roomy, web('n1', pinned)], {}, 'blocked, refuse: lasting own-node'],
    ['another scheduler', [roomy, db('n1', elsewhere)], {}, 'ready, evict: unknown not-checked'],
    ['another scheduler, and a surge', [roomy, web('n1', elsewhere)], {}, 'slow, surge: none'],
    [
      'a surge that may give way',
      [roomy, web('n1', elsewhere)],
      { allowDowntime: 'lasting' },
      'slow, surge: unknown not-checked',
    ],
    [
      'a custom controller',
      [full, web('n1 n1', { kind: 'Database' })],
      {},
      'ready, evict evict: unknown not-checked',
    ],
    ['a bare pod', [roomy, bare], { force: true }, 'ready, evict: lasting not-replaced'],
    ['a Job', [roomy, web('n1', { kind: 'Job' })], {}, 'ready, evict: brief job-restarts'],
  ])('with %s', async ([, objects, options, expected]) => {
    const plan = await planDrain(clientFor(objects.flat()), 'n1', options);
    expect(summary(plan, plan.workloads)).toBe(expected);
    expect(JSON.parse(JSON.stringify(plan))).toStrictEqual(plan);
  });

  it('quotes the server that would not create the replacement', async () => {
    const plan = await planDrain(clientFor([...roomy, ...web('n1')], FORBIDDEN), 'n1');
    expect(summary(plan, plan.workloads)).toBe('blocked, refuse: lasting not-created');
    expect(plan.pods[0].placement).toEqual({
      result: 'nowhere',
      reasons: [expect.stringContaining('violates PodSecurity')],
    });
    expect(plan.blockers).toMatchObject([
      { kind: 'downtime', remedies: ['admit-pod', 'allow-lasting-downtime'] },
    ]);
  });

  it('gives the last room to a last Ready pod', async () => {
    const objects = [
      readyNode('n1'),
      readyNode('n2', { allocatable: { cpu: '2' } }),
      ...workload('api', 'n1 n2', { cpu: '1' }),
      ...db('n1'),
    ];
    const { workloads } = await planDrain(clientFor(objects), 'n1');
    expect(workloads).toMatchObject([
      { name: 'api', stranded: 1 },
      { name: 'web', downtime: 'brief', stranded: 0 },
    ]);
  });

  it.for([
    ['a Deployment', web('n1'), ['use-surge', 'add-replica'], false],
    ['a StatefulSet', db('n1'), ['add-replica'], false],
    ['Recreate', web('n1', recreate), ['allow-second-copy'], true],
    [
      'a Job',
      web('n1', { kind: 'Job', owner: { podReplacementPolicy: 'TerminatingOrFailed' } }),
      ['let-finish'],
      true,
    ],
    [
      'a Job that waits',
      web('n1', { kind: 'Job', owner: { podReplacementPolicy: 'Failed' } }),
      ['let-finish'],
      false,
    ],
  ])('advises from the facts of %s', async ([, objects, remedies, overlaps]) => {
    const { workloads, pods } = await planDrain(clientFor([...roomy, ...objects]), 'n1', { surge: false });
    expect(workloads[0].remedies).toEqual(remedies);
    expect(pods[0].warnings.join().includes('two copies may run')).toBe(overlaps);
  });

  it('does not take a misspelt node for an empty one', async () => {
    await expect(planDrain(clientFor(roomy), 'n')).rejects.toMatchObject({ reason: 'not-found' });
    expect(await planDrain(clientFor(roomy), 'n', { ignoreMissing: true })).toMatchObject({
      nodeDeleted: true,
      verdict: 'ready',
    });
  });
});

describe('the plan of several nodes', () => {
  const onePerNode = { ports: [{ containerPort: 80, hostPort: 80 }] };
  const skipped = { metadata: { labels: { app: 'web', 'cluster.x-k8s.io/drain': 'skip' } } };
  const retire = { keepCordoned: true };

  it.for([
    ['a replica on each, rolled', web('n1 n2'), {}, 'safe safe: none 0 0'],
    ['the same, retired together', web('n1 n2'), retire, 'safe safe: none 0 0'],
    ['the same, as kubectl does', web('n1 n2'), { ...retire, ...KUBECTL }, 'at-risk at-risk: brief 0 0'],
    [
      'the same, rolled without settling',
      web('n1 n2'),
      { ...KUBECTL, settle: false },
      'at-risk at-risk: brief 0 0',
    ],
    ['a pod that waits for its node', web('n1 n2 n3', onePerNode), {}, 'safe safe: none 1 0'],
    ['a pod that waits for ever', web('n1 n2 n3', onePerNode), retire, 'at-risk at-risk: none 2 2'],
    ['a pinned pod, rolled', db('n1', pinned), {}, 'at-risk safe: brief 1 0'],
    ['a pinned pod, retired', db('n1', pinned), retire, 'blocked safe: lasting 1 1'],
    ['a pod that stays', web('n1', skipped), {}, 'at-risk safe: brief 0 0'],
    ['another scheduler', web('n1 n3', { schedulerName: 'other' }), {}, 'unknown safe: none 0 0'],
  ])('with %s', async ([, objects, options, expected]) => {
    const { nodes, workloads } = await planDrains(clientFor([...roomy, ...objects]), ['n1', 'n2'], options);
    const [{ downtime, stranded, strandedAfter }] = workloads;
    expect(`${nodes.map(({ risk }) => risk).join(' ')}: ${downtime} ${stranded} ${strandedAfter}`).toBe(
      expected,
    );
  });

  it('stops a roll at the last pod that would not be created again', async () => {
    const { nodes } = await planDrains(clientFor([...roomy, ...web('n1 n2')], FORBIDDEN), ['n1', 'n2']);
    expect(nodes.map(({ risk }) => risk)).toEqual(['at-risk', 'blocked']);
  });

  it('does not call a workload safe whose last pod may be preempted', async () => {
    const objects = [
      readyNode('n1'),
      readyNode('n2'),
      ...web('n1', { priority: 9 }),
      ...workload('batch', 'n2', { cpu: '4' }),
    ];
    const { workloads } = await planDrains(clientFor(objects), ['n1'], retire);
    expect(workloads[0]).toMatchObject({ name: 'batch', pods: [], downtime: 'unknown', cause: 'preempted' });
  });
});
