import { Nodes, Pods } from '@keelson/core';
import { DrainNodesError, drainNodes, planDrains, uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { fleetFailureOf, growFleet, outcomes } from './fleet-stage.ts';
import { isReady, statesOf, useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages();
const createFleet = async (size) => growFleet(await createStage(), size);

/** Answers 429 to every list and watch of all nodes, as an overloaded server does. */
async function refuseNodeWatch(proxy) {
  const isFleetWide = ({ path, query }) => path === '/api/v1/nodes' && !query.fieldSelector;
  await until(() => proxy.openWatches.filter(isFleetWide).length === 2);
  const rule = proxy.fail({ when: isFleetWide }, { status: 429, message: 'slow down' });
  proxy.endWatches({ when: isFleetWide });
  await rule.arrived;
  return rule;
}

describe.concurrent('drainNodes', () => {
  it('rolls through a fleet with at most a percentage out, and a rebooting node keeps its slot', async ({
    expect,
  }) => {
    const { stage, names, cordoned } = await createFleet(5);
    await stage.addWorkload('web', 5);
    await stage.addBudget('web', { maxUnavailable: 1 }, 5);
    const rebooting = new Set();
    const visited = [];
    const onDrained = async (name, { report }) => {
      visited.push(report.node);
      await stage.sim.setReady(name, false);
      rebooting.add(name);
    };
    const done = drainNodes(env.client, names, { maxUnavailable: '50%', awaitReboot: false, onDrained });
    for (const count of [2, 3, 4, 5, 5]) {
      await until(
        async () =>
          visited.length >= count && rebooting.size > 0 && (await cordoned()).length === rebooting.size,
      );
      expect(visited).toHaveLength(count);
      const [name] = rebooting;
      rebooting.delete(name);
      await stage.sim.setReady(name, true);
    }
    expect(outcomes(await done)).toEqual(Array(5).fill('drained'));
    expect(new Set(visited)).toEqual(new Set(names));
    await expect.poll(async () => (await stage.listPods()).filter(isReady)).toHaveLength(5);
  });

  it('counts cordoned and NotReady nodes, drains the one that is only NotReady, and touches no other', async ({
    expect,
  }) => {
    const { stage, names, cordoned } = await createFleet(4);
    await stage.cordonByHand(names[2]);
    await stage.sim.setReady(names[3], false);
    const plan = await planDrains(env.client, names);
    expect(plan.nodes.map(({ blockers }) => blockers[0]?.kind)).toEqual(['no-slot', 'no-slot', undefined]);
    const log = [];
    const onProgress = ({ type, node }) => ['started', 'finished'].includes(type) && log.push(node);
    const error = await drainNodes(env.client, names, {
      maxUnavailable: 1,
      recoveryTimeoutMs: 5000,
      onProgress,
    }).catch((caught) => caught);
    expect(error).toBeInstanceOf(DrainNodesError);
    expect(error.message).toMatch(
      new RegExp(`No slot is free.\n${names[2]} is cordoned by [^]*${names[3]} is not Ready`),
    );
    expect(outcomes(error.report)).toEqual(['not-started', 'not-started', 'not-started', 'drained']);
    expect(log).toEqual([names[3], names[3]]);
    expect(await cordoned()).toEqual([names[2]]);
  });

  it('fails a node that does not come back Ready, and starts no other', async ({ expect }) => {
    const { stage, names } = await createFleet(2);
    const options = {
      maxUnavailable: 1,
      recoveryTimeoutMs: 3000,
      awaitReboot: false,
      onDrained: (name) => stage.sim.setReady(name, false),
    };
    const error = await drainNodes(env.client, names, options).catch((caught) => caught);
    expect(outcomes(error.report)).toEqual(['failed', 'not-started']);
    expect(error.message).toContain('was not Ready again after 3000 ms');
  });

  it('decommissions with keepCordoned, and awaits no replacement for a node that it deletes', async ({
    expect,
  }) => {
    const { names, cordoned } = await createFleet(4);
    await drainNodes(env.client, names.slice(0, 2), { maxUnavailable: 1, keepCordoned: true });
    const onDrained = (name) => env.client.delete(Nodes, { name });
    const options = { maxUnavailable: 1, keepCordoned: true, awaitReboot: true, onDrained };
    const deleted = { outcome: 'drained', removed: true };
    expect((await drainNodes(env.client, names.slice(2), options)).nodes).toMatchObject([deleted, deleted]);
    expect(await cordoned()).toEqual(names.slice(0, 2));
    await uncordonNode(env.client, names[0]);
    expect(await cordoned()).toEqual([names[1]]);
  });

  it.for([
    [{ maxUnavailable: 1 }, ['failed', 'not-started', 'not-started']],
    [{ maxUnavailable: 1, onFailure: 'continue' }, ['failed', 'not-started', 'not-started']],
    [{ maxUnavailable: 2, onFailure: 'continue' }, ['failed', 'drained', 'drained']],
  ])('lets a failed node keep its slot, with %j', async ([options, expected], { expect }) => {
    const { stage, names } = await createFleet(3);
    await stage.addPod('bare');
    const error = await drainNodes(env.client, names, options).catch((caught) => caught);
    expect(outcomes(error.report)).toEqual(expected);
    expect(error.errors).toMatchObject([{ reason: 'refused' }]);
    expect(error.message).toContain('bare: refused');
  });

  it('stops after onDrained throws, lets the running node finish, and keeps the failed one cordoned', async ({
    expect,
  }) => {
    const { names, cordoned } = await createFleet(3);
    let hasFailed = false;
    const onDrained = async (name) => {
      if (name !== names[0]) return until(() => hasFailed);
      hasFailed = true;
      throw new Error('no reboot');
    };
    const error = await drainNodes(env.client, names, {
      maxUnavailable: 2,
      awaitReboot: false,
      onDrained,
    }).catch((caught) => caught);
    expect(outcomes(error.report)).toEqual(['failed', 'drained', 'not-started']);
    expect(error.report.nodes[0]).toMatchObject({ message: 'no reboot', report: { drained: true } });
    expect(await cordoned()).toEqual([names[0]]);
  });

  it('lets the running node finish, and starts no more, once it cannot see the fleet', async (context) => {
    const { names, cordoned } = await createFleet(2);
    const proxy = await proxyFor(env, context);
    const onDrained = async () => {
      await until(() => proxy.openWatches.filter(({ path }) => path.endsWith('/nodes')).length === 2);
      proxy.endWatches({}, { status: 400, message: 'no more watching' });
    };
    const options = { maxUnavailable: 1, onFailure: 'continue', awaitReboot: false, onDrained };
    const error = await drainNodes(proxy.client, names, options).catch((caught) => caught);
    context.expect(error).toBeInstanceOf(DrainNodesError);
    context.expect(error.message).toContain('no more watching');
    context.expect(outcomes(error.report)).toEqual(['drained', 'not-started']);
    context.expect(await cordoned()).toEqual([]);
  });

  it('starts no node while its watch is refused, and then counts what it missed', async (context) => {
    const { stage, names, roll } = await createFleet(3);
    const proxy = await proxyFor(env, context);
    let refusal;
    const onDrained = async () => {
      refusal ??= await refuseNodeWatch(proxy);
      await stage.sim.setReady(names[2], false);
    };
    const run = roll({ via: proxy.client, runId: undefined, onDrained });
    await run.emits((event) => event.type === 'waiting');
    refusal.remove();
    await run.emits((event) => event.for === 'slot');
    context.expect(run.hooks).toEqual([names[0], names[2]]);
    await run.cancel();
  });

  it('blames the watch, and no node, when it stays refused', async (context) => {
    const { roll } = await createFleet(2);
    const proxy = await proxyFor(env, context);
    const onDrained = () => refuseNodeWatch(proxy);
    const run = roll({ via: proxy.client, runId: undefined, recoveryTimeoutMs: 8000, onDrained });
    const error = await fleetFailureOf(run.done);
    context.expect(outcomes(error.report)).toEqual(['drained', 'not-started']);
    context.expect(error.message).toContain('slow down');
    context.expect(error.message).not.toContain('No slot is free');
  });

  it('starts no node while its watch is silently behind', async (context) => {
    const { stage, names, roll } = await createFleet(3);
    const { promise: caughtUp, resolve: catchUp } = Promise.withResolvers();
    const via = {
      ...env.client,
      async *watch(resource, options) {
        for await (const event of env.client.watch(resource, options)) {
          if (resource === Nodes && run.hooks.length > 0) await caughtUp;
          yield event;
        }
      },
    };
    const run = roll({ via, runId: undefined, onDrained: () => stage.sim.setReady(names[2], false) });
    await run.emits((event) => event.type === 'node-finished');
    catchUp();
    await run.emits((event) => event.for === 'slot');
    context.expect(run.hooks).toEqual([names[0], names[2]]);
    await run.cancel();
  });

  it('evicts a pod that its shared watch of pods has not shown', async ({ expect }) => {
    const { stage, roll } = await createFleet(10);
    await stage.addPod('listed');
    const via = {
      ...env.client,
      async list(resource, options) {
        const list = await env.client.list(resource, options);
        if (resource === Pods && !options.fieldSelector) await stage.addPod('missed');
        return list;
      },
      // The watch shows that pod only once it is gone.
      async *watch(resource, options) {
        const late = [];
        for await (const event of env.client.watch(resource, options)) {
          if (event.object?.metadata.name !== 'missed') yield event;
          else if (late.push(event) && event.type === 'DELETED') yield* late;
        }
      },
    };
    const { nodes } = await roll({ via, maxUnavailable: 10, force: true }).done;
    expect(statesOf(nodes[0].report)).toEqual({ listed: 'evicted', missed: 'evicted' });
    expect(await stage.listPods()).toEqual([]);
  });

  it('rejects with the abort reason, and refuses bad input before any write', async (context) => {
    const { names } = await createFleet(2);
    const proxy = await proxyFor(env, context);
    await context
      .expect(drainNodes(proxy.client, names, { maxUnavailable: 0 }))
      .rejects.toThrow('maxUnavailable');
    await context
      .expect(drainNodes(proxy.client, [...names, ''], { maxUnavailable: 1 }))
      .rejects.toThrow('not a valid node name');
    for (const bad of [
      { keepCordoned: 'false' },
      { onDrained: 'reboot' },
      { runId: '' },
      { runId: 'a,b' },
      { runId: 7 },
      { settle: 'yes' },
      { groupBy: 'a b' },
      { hookTimeoutMs: -1 },
      { awaitReboot: 1 },
      { cordonFirst: true },
      { skipUnreachable: 'no' },
      { onFleetProgress: {} },
      { awaitReboot: undefined, onDrained: () => {} },
      { beforeNode: true },
      { pool: '' },
      { recordNamespace: '' },
      { leaseDurationMs: 10 },
    ]) {
      await context
        .expect(drainNodes(proxy.client, names, { maxUnavailable: 1, ...bad }))
        .rejects.toThrow(`${Object.keys(bad)[0]} must be`);
    }
    context.expect(writesThrough(proxy)).toEqual([]);
    const stop = new AbortController();
    const onDrained = () => new Promise(() => stop.abort('enough'));
    await context
      .expect(
        drainNodes(env.client, names, {
          maxUnavailable: 1,
          awaitReboot: false,
          onDrained,
          signal: stop.signal,
        }),
      )
      .rejects.toBe('enough');
  });
});
