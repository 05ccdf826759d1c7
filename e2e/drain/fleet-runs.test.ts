import { Nodes } from '@keelson/core';
import { drainNode, drainNodes, planDrains, uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { fleetFailureOf, growFleet, outcomes } from './fleet-stage.ts';
import { useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages();
const createFleet = async (size) => growFleet(await createStage(), size);
const forEver = () => new Promise(() => {});
const NOTHING_LEFT = { cordons: [], runs: [], surges: [] };

/** A run that can end as by `kill -9`: from that moment, none of its requests reaches the server. */
async function rollUntilKilled(fleet, context, options) {
  const proxy = await proxyFor(env, context);
  const run = fleet.roll({ via: proxy.client, rollbackTimeoutMs: 1, leaseDurationMs: 1000, ...options });
  const kill = () => {
    proxy.fail({}, { status: 400 });
    return run.cancel();
  };
  return { ...run, kill };
}

describe.concurrent('a named run', () => {
  it('marks its progress, taints the nodes still to come, and does nothing the second time', async ({
    expect,
  }) => {
    const { stage, names, roll, status } = await createFleet(3);
    const taint = { key: 'team', value: 'a', effect: 'PreferNoSchedule' };
    await stage.patchNode({ spec: { taints: [taint] } }, names[2]);
    let seen;
    const onDrained = async (name) => {
      if (name === names[1]) seen = { status: await status(), last: await stage.getNode(names[2]) };
    };
    const run = roll({ onDrained });
    expect(outcomes(await run.done)).toEqual(['drained', 'drained', 'drained']);
    expect(seen.last.spec.taints).toEqual([
      taint,
      { key: 'drain.keelson.dev/pending', value: 'patch', effect: 'PreferNoSchedule' },
    ]);
    const active = [{ node: names[1], phase: 'hook', since: expect.any(String), failed: false }];
    expect(seen.status).toEqual({
      cordons: [{ node: names[1], owner: 'run', runId: 'patch', retired: false }],
      runs: [
        { runId: 'patch', holder: expect.any(String), finished: [names[0]], active, pending: [names[2]] },
      ],
      surges: [],
    });
    expect(run.events.slice(0, 6).map(({ type, phase }) => phase ?? type)).toEqual([
      'started',
      'draining',
      'hook',
      'recovering',
      'settling',
      'node-finished',
    ]);
    const { metadata, spec } = await stage.getNode(names[2]);
    expect(spec).toEqual({ taints: [taint] });
    expect(Object.entries(metadata.annotations).filter(([key]) => key.includes('keelson'))).toEqual([
      ['drain.keelson.dev/finished-runs', 'patch'],
    ]);

    await roll({ runId: 'other' }).done;
    const again = roll();
    expect(outcomes(await again.done)).toEqual(['finished', 'finished', 'finished']);
    expect(again.hooks).toEqual([]);
  });

  it.for([
    { awaitReboot: true, repeated: 0 },
    { awaitReboot: false, repeated: 1 },
  ])(
    'resumes after a kill, and waits for the node that is down: %j',
    async ({ awaitReboot, repeated }, context) => {
      const fleet = await createFleet(3);
      const { stage, names } = fleet;
      const { promise: powerOn, resolve: switchOn } = Promise.withResolvers();
      let isDown = false;
      const whileDown = () => ((isDown = true), powerOn);
      const onDrained = (name) => stage.sim.reboot(name, name === names[1] ? { whileDown } : {});
      const first = await rollUntilKilled(fleet, context, { awaitReboot, onDrained });
      await until(() => isDown);
      await first.kill();
      context.expect(await fleet.tainted()).toEqual([names[2]]);

      const second = fleet.roll({ awaitReboot, skipUnreachable: true, onDrained });
      await second.reaches(names[1], 'recovering');
      context.expect(await fleet.cordoned()).toEqual([names[1]]);
      context.expect(second.hooks).toEqual([]);
      switchOn();
      context.expect(outcomes(await second.done)).toEqual(['finished', 'drained', 'drained']);
      context.expect(second.hooks).toEqual(names.slice(2 - repeated));
      context.expect(await fleet.status()).toEqual(NOTHING_LEFT);
    },
  );

  // Two taints, and for each node: cordon, hook, recovering, uncordon, finished.
  it.for([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])(
    'reboots each node once if it is killed after write %i',
    async (last, context) => {
      const fleet = await createFleet(2);
      let writes = 0;
      const via = {
        ...env.client,
        async patch(...call) {
          if (++writes > last) throw new Error('killed');
          return env.client.patch(...call);
        },
      };
      const options = { awaitReboot: true, onDrained: (name) => fleet.stage.sim.reboot(name) };
      const first = fleet.roll({ via, ...options });
      await fleetFailureOf(first.done);
      const second = fleet.roll(options);
      await second.done;
      context.expect([...first.hooks, ...second.hooks]).toEqual(fleet.names);
      context.expect(await fleet.status()).toEqual(NOTHING_LEFT);
    },
  );

  it('resumes from marks in the documented format', async ({ expect }) => {
    const { stage, names, roll, status } = await createFleet(2);
    const record =
      '{"id":"patch","phase":"recovering","since":"2026-01-01T00:00:00Z","wasReady":true,"bootId":"old",' +
      '"workloads":[{"apiVersion":"apps/v1","kind":"Deployment","namespace":"default","name":"gone","ready":2}]}';
    await stage.patchNode({
      metadata: { annotations: { 'drain.keelson.dev/finished-runs': 'patch,later' } },
    });
    const annotations = { 'drain.keelson.dev/cordoned': 'run:patch', 'drain.keelson.dev/run': record };
    const body = { metadata: { annotations }, spec: { unschedulable: true } };
    await env.client.patch(
      Nodes,
      { name: names[1] },
      { type: 'merge', body },
      { fieldManager: 'keelson-drain' },
    );
    const run = roll({ awaitReboot: true, settle: true });
    expect(outcomes(await run.done)).toEqual(['finished', 'drained']);
    expect(run.hooks).toEqual([]);
    expect(await status()).toEqual(NOTHING_LEFT);
  });

  it.for(['patch', undefined])(
    'leaves every cordon that is not its own, and counts all but a retired node (runId %s)',
    async (runId, { expect }) => {
      const { stage, names, roll, status } = await createFleet(4);
      await stage.cordonByHand(names[0]);
      await drainNodes(env.client, [names[1]], { maxUnavailable: 1, keepCordoned: true });
      await roll({ nodes: [names[2]], runId: 'retire', keepCordoned: true }).done;
      const stalled = await fleetFailureOf(roll({ runId, maxUnavailable: 2, recoveryTimeoutMs: 3000 }).done);
      expect(stalled.report.stalledBy).toMatchObject([
        { cause: 'cordon', nodes: [names[0]] },
        { cause: 'drain', nodes: [names[1]] },
      ]);

      const run = roll({ runId, maxUnavailable: 3 });
      const report = await run.done;
      expect(outcomes(report)).toEqual(['cordoned', 'cordoned', 'retired', 'drained']);
      expect(report.nodes[2].message).toBe('It is cordoned by the run retire.');
      expect(run.hooks).toEqual([names[3]]);
      expect(await status()).toMatchObject({
        cordons: [{ owner: 'other' }, { owner: 'drain' }, { owner: 'run', runId: 'retire', retired: true }],
        runs: [],
      });
    },
  );

  it('leaves a node that someone cordoned a moment earlier, and takes it up when they are done', async (context) => {
    const { stage, names, roll, cordoned } = await createFleet(2);
    const proxy = await proxyFor(env, context);
    const when = ({ body }) => JSON.stringify(body).includes('run:patch');
    const hold = proxy.hold({ method: 'PATCH', when, times: 1 });
    const run = roll({ via: proxy.client });
    await hold.arrived;
    await stage.cordonByHand();
    hold.release();
    await run.emits((event) => event.for === 'slot');
    context.expect(run.hooks).toEqual([]);
    await stage.patchNode({ spec: { unschedulable: null } });
    await run.done;
    context.expect([new Set(run.hooks), await cordoned()]).toEqual([new Set(names), []]);
  });

  it('neither runs its hook under, nor lifts, a cordon that took the place of its own', async (context) => {
    const { stage, names, roll, cordoned } = await createFleet(2);
    const takeOver = async (name) => {
      await stage.patchNode({ spec: { unschedulable: null } }, name);
      await drainNode(env.client, name);
    };
    const { nodes } = await roll({ nodes: [names[0]], onDrained: takeOver }).done;
    context.expect(nodes[0].warnings).toEqual([context.expect.stringContaining('lost its cordon')]);

    const proxy = await proxyFor(env, context);
    const hold = proxy.hold({
      method: 'PATCH',
      when: ({ body }) => JSON.stringify(body).includes('hook'),
      times: 1,
    });
    const run = roll({ via: proxy.client, nodes: [names[1]] });
    await hold.arrived;
    await takeOver(names[1]);
    hold.release();
    context.expect((await fleetFailureOf(run.done)).message).toContain('no longer cordoned by this run');
    context.expect(run.hooks).toEqual([]);
    context.expect(await cordoned()).toEqual(names);
  });

  it.for(['patch', undefined])(
    'warns of a cordon lifted during the reboot (runId %s)',
    async (runId, { expect }) => {
      const { stage, names, roll } = await createFleet(2);
      const run = roll({
        runId,
        awaitReboot: true,
        onDrained: (name) => name === names[1] && stage.sim.reboot(name),
      });
      await run.reaches(names[0], 'recovering');
      await uncordonNode(env.client, names[0], { force: true });
      await stage.sim.reboot(names[0]);
      expect((await run.done).nodes.map(({ warnings }) => warnings?.length)).toEqual([1, undefined]);
    },
  );

  it('fails a hook that hangs, keeps that node cordoned, and runs it again on resume', async ({ expect }) => {
    const { stage, names, roll, status, tainted } = await createFleet(2);
    let hookSignal;
    const onDrained = (name, { signal }) => ((hookSignal = signal), stage.sim.reboot(name).then(forEver));
    const error = await fleetFailureOf(roll({ hookTimeoutMs: 2000, awaitReboot: true, onDrained }).done);
    expect(error.report.nodes[0]).toMatchObject({
      failedIn: 'hook',
      message: expect.stringContaining('did not finish in 2000 ms'),
    });
    expect(hookSignal.aborted).toBe(true);
    expect(await tainted()).toEqual([]);
    expect(await status()).toMatchObject({
      cordons: [{ node: names[0] }],
      runs: [{ active: [{ phase: 'hook', failed: true }] }],
    });
    const again = roll({ awaitReboot: true, onDrained: (name) => stage.sim.reboot(name) });
    await again.done;
    expect(again.hooks).toEqual(names);
  });

  it('starts a node over that did not reboot and was uncordoned by hand', async ({ expect }) => {
    const { stage, names, roll, cordoned } = await createFleet(1);
    const first = roll({ awaitReboot: true });
    await first.reaches(names[0], 'recovering');
    await first.cancel();
    await stage.patchNode({ spec: { unschedulable: null } });
    let seen;
    const onDrained = async (name) => ((seen = await cordoned()), stage.sim.reboot(name));
    await roll({ awaitReboot: true, recoveryTimeoutMs: 10_000, onDrained }).done;
    expect(seen).toEqual(names);
  });

  it('keeps a node cordoned until it has a new boot ID', async ({ expect }) => {
    const { names, roll, cordoned } = await createFleet(2);
    const run = roll({ runId: undefined, awaitReboot: true, recoveryTimeoutMs: 5000 });
    expect((await fleetFailureOf(run.done)).message).toContain('had not rebooted after 5000 ms');
    expect(await cordoned()).toEqual([names[0]]);
  });

  it('reports on abort, and removes its taints, whatever its observer throws', async ({ expect }) => {
    const { names, roll, tainted } = await createFleet(3);
    const run = roll({ onDrained: (name) => name === names[1] && forEver() });
    await run.reaches(names[1], 'hook');
    expect(outcomes(await run.cancel())).toEqual(['drained', 'failed', 'not-started']);
    expect(await tainted()).toEqual([]);
    await roll({ onFleetProgress: () => Promise.reject(new Error('no display')) }).done;
  });

  it('leaves marks after a kill that uncordonNode removes if it names the run', async (context) => {
    const fleet = await createFleet(2);
    const run = await rollUntilKilled(fleet, context, { onDrained: forEver });
    await run.reaches(fleet.names[0], 'hook');
    await run.kill();
    context
      .expect(await uncordonNode(env.client, fleet.names[0]))
      .toMatchObject({ changed: false, heldBy: 'patch' });
    for (const name of fleet.names)
      context.expect((await uncordonNode(env.client, name, { runId: 'patch' })).changed).toBe(true);
    context.expect(await fleet.status()).toMatchObject({ cordons: [], runs: [{ active: [] }] });
    context.expect(await fleet.tainted()).toEqual([]);
  });

  it('leaves a node as it was if its drain is refused', async ({ expect }) => {
    const { stage, roll, status } = await createFleet(2);
    await stage.addPod('bare');
    expect((await fleetFailureOf(roll().done)).errors).toMatchObject([{ reason: 'refused' }]);
    expect(await status()).toEqual(NOTHING_LEFT);
  });

  it('refuses a misspelt node or label before any write', async (context) => {
    const { names, roll } = await createFleet(3);
    const proxy = await proxyFor(env, context);
    const via = proxy.client;
    await context
      .expect(roll({ via, nodes: [...names, 'wroker'] }).done)
      .rejects.toThrow('do not exist: wroker.');
    await context.expect(roll({ via, groupBy: 'constructor' }).done).rejects.toThrow('None of the nodes has');
    const noBootId = { type: 'merge', body: { status: { nodeInfo: { bootID: '' } } } };
    await env.client.patch(Nodes, { name: names[2] }, noBootId, { subresource: 'status' });
    await context
      .expect(roll({ via, awaitReboot: true }).done)
      .rejects.toThrow(`do not report: ${names[2]}.`);
    context.expect(writesThrough(proxy)).toEqual([]);
    const { nodes } = await roll({ nodes: [names[0], 'wroker'], ignoreMissing: true }).done;
    context.expect(outcomes({ nodes })).toEqual(['drained', 'missing']);
  });

  it('passes by a dead node with pods, and fails one that dies during its drain', async ({ expect }) => {
    const { stage, names, roll } = await createFleet(3);
    await stage.addPod('stuck');
    await stage.sim.setReady(names[0], 'unknown');
    const options = { skipUnreachable: true, force: true };
    expect(await planDrains(env.client, names, options)).toMatchObject({
      verdict: 'ready',
      nodes: [{ node: names[1] }, { node: names[2] }],
      skipped: [{ node: names[0], reason: 'unreachable' }],
    });
    expect(outcomes(await roll(options).done)).toEqual(['unreachable', 'drained', 'drained']);

    await stage.addBlockedPod('held', { nodeName: names[1] });
    const run = roll({ ...options, runId: 'second' });
    await run.reaches(names[1], 'draining');
    await stage.sim.setReady(names[1], 'unknown');
    expect((await fleetFailureOf(run.done)).message).toContain('became unreachable during its drain');
  });

  it('takes out one zone at a time', async ({ expect }) => {
    const { stage, names, roll, cordoned } = await createFleet(4);
    for (const [index, name] of names.entries())
      await stage.patchNode({ metadata: { labels: { zone: `z${index % 2}` } } }, name);
    const zones = [
      [names[0], names[2]],
      [names[1], names[3]],
    ];
    const seen = [];
    const onDrained = async (name) => {
      await until(() => run.hooks.length % 2 === 0);
      seen.push(await cordoned());
      await until(() => seen.length >= (zones[0].includes(name) ? 2 : 4));
    };
    const run = roll({ maxUnavailable: 3, groupBy: 'zone', onDrained });
    await run.done;
    expect(seen).toEqual([zones[0], zones[0], zones[1], zones[1]]);
  });
});
