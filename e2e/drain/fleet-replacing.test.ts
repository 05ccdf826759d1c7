import { Leases, Nodes } from '@keelson/core';
import { abandonRun, drainNode, drainNodes, getDrainStatus, planDrains, uncordonNode } from '@keelson/drain';
import { LeaderElector } from '@keelson/runtime';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { fleetFailureOf, growFleet, outcomes } from './fleet-stage.ts';
import { useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages();
const createFleet = async (size) => growFleet(await createStage(), size);
const remove = (name) => env.client.delete(Nodes, { name });
const replacing = { awaitReboot: true, onDrained: remove };
const GUARDS = ['karpenter.sh/do-not-disrupt', 'cluster-autoscaler.kubernetes.io/scale-down-disabled'];

describe.concurrent('a node that the hook removes', () => {
  it.for(['patch', undefined])(
    'keeps its slot while none replaces it (runId %s)',
    async (runId, { expect }) => {
      const { stage, names, roll, join } = await createFleet(4);
      const first = roll({ ...replacing, runId, recoveryTimeoutMs: 3000 });
      await first.reaches(names[0], 'replacing');
      await join('elsewhere', { stage: 'another-pool' });
      const error = await fleetFailureOf(first.done);
      expect(error.report.nodes[0]).toMatchObject({
        code: 'not-replaced',
        failedIn: 'replacing',
        removed: true,
      });
      expect(error.message).toContain(`no new node with stage=${stage.namespace}`);

      const second = roll({ ...replacing, runId, nodes: names.slice(1) });
      await second.reaches(names[0], 'replacing');
      await second.cancel();
      expect([first.hooks, second.hooks]).toEqual([[names[0]], []]);
    },
  );

  it('gives its slot to one Ready node of its group, also one of its own name', async ({ expect }) => {
    const { stage, names, roll, join } = await createFleet(4);
    for (const name of names) await stage.patchNode({ metadata: { labels: { zone: 'a' } } }, name);
    const run = roll({ ...replacing, maxUnavailable: 2, groupBy: 'zone' });
    await Promise.all(names.slice(0, 2).map((name) => run.reaches(name, 'replacing')));
    await join('other-zone', { zone: 'b' });
    await join('n0', { zone: 'a' });
    await run.reaches(names[2], 'replacing');
    expect(run.hooks).toHaveLength(3);
    for (const suffix of ['x', 'y', 'z']) await join(suffix, { zone: 'a' });
    const { nodes } = await run.done;
    expect(new Set(nodes.map(({ replacedBy }) => replacedBy))).toEqual(
      new Set(['n0', 'x', 'y', 'z'].map((suffix) => `${stage.namespace}-${suffix}`)),
    );
  });

  it('is remembered by a run that is resumed on the nodes of now', async ({ expect }) => {
    const { stage, names, roll, join, status } = await createFleet(3);
    const first = roll(replacing);
    await first.reaches(names[0], 'replacing');
    await join('a');
    await first.reaches(names[1], 'replacing');
    await first.cancel();
    expect((await status()).runs).toMatchObject([
      { finished: [names[0]], active: [{ node: names[1], phase: 'replacing' }], pending: [names[2]] },
    ]);

    await join('new');
    const nodes = [names[0], `${stage.namespace}-new`, names[2]];
    expect(await planDrains(env.client, nodes, { runId: 'patch' })).toMatchObject({
      nodes: [{ node: names[2] }],
      skipped: [{ reason: 'finished' }, { reason: 'joined' }, { node: names[1], reason: 'under-way' }],
    });
    const second = roll({ ...replacing, nodes });
    await second.reaches(names[2], 'replacing');
    await join('last');
    expect(outcomes(await second.done)).toEqual(['finished', 'joined', 'drained', 'drained']);
    const again = roll({ ...replacing, nodes: [`${stage.namespace}-last`] });
    expect(outcomes(await again.done)).toEqual(['joined']);
    expect([second.hooks, (await status()).runs]).toEqual([[names[2]], []]);
  });

  it('takes a slot of other runs too, until its own run is given up', async ({ expect }) => {
    const { stage, names, roll } = await createFleet(2);
    const runId = stage.namespace;
    const first = roll({ ...replacing, runId });
    await first.reaches(names[0], 'replacing');
    await expect(abandonRun(env.client, runId)).rejects.toThrow('is under way');
    await first.cancel();
    const nodes = [names[1]];
    const holders = [{ cause: 'unreplaced', runId, nodes: [names[0]] }];
    expect((await planDrains(env.client, nodes)).nodes[0].blockers).toMatchObject([
      { kind: 'no-slot', holders },
    ]);
    expect(
      (await fleetFailureOf(roll({ nodes, recoveryTimeoutMs: 3000 }).done)).report.stalledBy,
    ).toMatchObject(holders);
    await abandonRun(env.client, runId);
    expect(outcomes(await roll({ nodes }).done)).toEqual(['drained']);
  });
});

describe.concurrent('beside an autoscaler, a run', () => {
  it.for(['karpenter.sh/disrupted', 'ToBeDeletedByClusterAutoscaler', 'deletion'])(
    'counts a node marked by %s, and leaves it alone',
    async (key, { expect }) => {
      const { stage, names, roll } = await createFleet(2);
      const metadata = { finalizers: ['example.com/drain'] };
      const spec = { taints: key === 'deletion' ? [] : [{ key, effect: 'NoSchedule' }] };
      await stage.patchNode({ metadata, spec });
      if (key === 'deletion') await remove(names[0]);
      const run = roll();
      expect((await run.emits((event) => event.for === 'slot')).message).toContain('is being removed');
      await remove(names[0]);
      await stage.patchNode({ metadata: { finalizers: null } });
      expect(outcomes(await run.done)).toEqual(['missing', 'drained']);
      expect(run.hooks).toEqual([names[1]]);
    },
  );

  it("marks its node against scale-down, and keeps someone else's mark", async ({ expect }) => {
    const { stage, names, roll } = await createFleet(2);
    await stage.patchNode({ metadata: { annotations: { [GUARDS[0]]: 'true' } } }, names[1]);
    const guardsOn = async (name) => {
      const { annotations } = (await stage.getNode(name)).metadata;
      return GUARDS.filter((guard) => annotations[guard] === 'true');
    };
    const during = [];
    await roll({ onDrained: async (name) => during.push(await guardsOn(name)) }).done;
    expect(during).toEqual([GUARDS, GUARDS]);
    expect(await Promise.all(names.map(guardsOn))).toEqual([[], [GUARDS[0]]]);
  });

  it('says so if its node was removed all the same', async ({ expect }) => {
    const { stage, roll, join } = await createFleet(1);
    const onDrained = async (name) => {
      await stage.patchNode({
        spec: { taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }] },
      });
      await remove(name);
      await join('new');
    };
    expect((await roll({ onDrained }).done).nodes).toMatchObject([
      { removed: true, warnings: [expect.stringContaining('An autoscaler removed')] },
    ]);
  });
});

describe.concurrent('a run', () => {
  it.for([
    ['one', 'two', 6],
    [undefined, undefined, 6],
    ['same', 'same', 3],
  ])('takes turns with another call (runIds %s and %s)', async ([first, second, hooks], { expect }) => {
    const { roll, cordoned } = await createFleet(3);
    const seen = [];
    const onDrained = async () => seen.push((await cordoned()).length);
    await Promise.all([first, second].map((runId) => roll({ runId, onDrained, pool: undefined }).done));
    expect(seen).toEqual(Array(hooks).fill(1));
  });

  it("ends under the Lease of keelson roll, held by the caller's own elector", async ({ expect }) => {
    const { roll } = await createFleet(1);
    let report;
    const elector = new LeaderElector(env.client, { namespace: 'kube-system', name: 'keelson-roll' });
    await elector.run(async ({ signal }) => (report = await roll({ signal }).done));
    expect(outcomes(report)).toEqual(['drained']);
  });

  it('stops when another call has taken over its record', async ({ expect }) => {
    const { stage, roll, cordoned } = await createFleet(2);
    const onDrained = async () => {
      const labelSelector = `drain.keelson.dev/run=${stage.namespace}`;
      const [{ metadata }] = (await env.client.list(Leases, { labelSelector })).items;
      const body = { spec: { holderIdentity: 'another call' } };
      await env.client.patch(
        Leases,
        { namespace: 'kube-system', name: metadata.name },
        { type: 'merge', body },
      );
    };
    const error = await fleetFailureOf(roll({ runId: stage.namespace, onDrained }).done);
    expect(error.message).toContain('has taken over');
    expect(await cordoned()).toEqual([stage.node]);
  });

  it('names the right to its record, before any write', async ({ expect }) => {
    const { roll, tainted } = await createFleet(2);
    const rules = [{ apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'watch', 'patch'] }];
    const { client } = await env.createUser({ rules });
    await expect(roll({ via: client }).done).rejects.toThrow(/Grant .* on leases.* kube-system/);
    expect(await tainted()).toEqual([]);
  });

  it('refuses a hook that does not say whether to await a reboot', async (context) => {
    const { names } = await createFleet(1);
    const proxy = await proxyFor(env, context);
    const done = drainNodes(proxy.client, names, { maxUnavailable: 1, onDrained: () => {} });
    await context.expect(done).rejects.toThrow('awaitReboot must be given');
    context.expect(writesThrough(proxy)).toEqual([]);
  });

  it('without a name does all its work again after a failure', async ({ expect }) => {
    const { names, roll, cordoned } = await createFleet(2);
    const onDrained = (name) => name === names[1] && Promise.reject(new Error('no'));
    await fleetFailureOf(roll({ runId: undefined, onDrained }).done);
    const again = roll({ runId: undefined });
    await again.done;
    expect([again.hooks, await cordoned()]).toEqual([names.toReversed(), []]);
  });

  it('keeps a retired node from a drain and uncordon that do not name it', async ({ expect }) => {
    const { stage, roll, cordoned } = await createFleet(1);
    await roll({ keepCordoned: true }).done;
    await drainNode(env.client, stage.node);
    expect(await uncordonNode(env.client, stage.node, { runId: 'other' })).toMatchObject({ heldBy: 'patch' });
    expect(await cordoned()).toEqual([stage.node]);
    await uncordonNode(env.client, stage.node, { force: true });
    expect(await cordoned()).toEqual([]);
  });

  it('runs its hook only when the volumes are detached', async ({ expect }) => {
    const { stage, roll } = await createFleet(1);
    const attach = (volumesAttached) =>
      env.client.patch(
        Nodes,
        { name: stage.node },
        { type: 'merge', body: { status: { volumesAttached } } },
        { subresource: 'status' },
      );
    await attach([{ name: 'kubernetes.io/csi/disks.example.com^one', devicePath: '' }]);
    let isWaiting = false;
    const run = roll({ onProgress: (event) => (isWaiting ||= event.for === 'volumes') });
    await until(() => isWaiting);
    expect(run.hooks).toEqual([]);
    await attach(null);
    await run.done;
  });

  it('asks beforeNode until it agrees, and then counts the slots again', async ({ expect }) => {
    const { stage, names, roll, cordoned } = await createFleet(2);
    let [asked, answer] = [0, false];
    const run = roll({ beforeNode: async () => (asked++, answer) });
    await until(() => asked > 1);
    expect(await cordoned()).toEqual([]);
    await stage.cordonByHand(names[1]);
    const before = asked;
    await until(() => asked > before);
    answer = true;
    await run.emits((event) => event.for === 'slot');
    expect(await cordoned()).toEqual([names[1]]);
    await run.cancel();
    const error = await fleetFailureOf(roll({ nodes: [names[0]], beforeNode: () => {} }).done);
    expect(error.report.nodes).toMatchObject([
      { failedIn: 'checking', message: expect.stringContaining('true or false') },
    ]);
  });

  it('is not read from marks whose ID is no label value', async ({ expect }) => {
    const { stage, roll } = await createFleet(1);
    await fleetFailureOf(roll({ onDrained: () => Promise.reject(new Error('no')) }).done);
    const id = 'k2; echo x';
    const annotations = {
      'drain.keelson.dev/cordoned': `run:${id}`,
      'drain.keelson.dev/finished-runs': id,
      'drain.keelson.dev/run': JSON.stringify({
        id,
        phase: 'hook',
        since: '2026-01-01T00:00:00Z',
        wasReady: true,
      }),
    };
    await stage.patchNode({ metadata: { annotations } });
    expect(JSON.stringify(await getDrainStatus(env.client))).not.toContain('echo');
  });
});
