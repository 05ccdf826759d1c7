import { Pods } from '@keelson/core';
import { getDrainStatus } from '@keelson/drain';
import { simulateNodes } from '@keelson/testenv';
import { expect, it, onTestFinished } from 'vitest';
import { commandFor } from '../cli/command.ts';
import { isReady } from '../drain/stage.ts';
import { useTestEnv } from '../support/test-env.ts';
import { startBrokerOperator } from './broker-operator.ts';
import { startHookService } from './hook-service.ts';
import { startObserver } from './observer.ts';
import { createWorkloads, NODES, WORKLOADS, ZONE } from './world.ts';

const env = useTestEnv({ nodeLifecycle: true, scheduler: true });

function startRoll(hook) {
  const flags = `-l pool=main --run kernel --by ${ZONE} --await-reboot --lease-duration 12s -o json`;
  const roll = commandFor(env).spawn('roll', ...flags.split(' '), '--exec', hook);
  onTestFinished(() => void roll.kill('SIGKILL'));
  return roll;
}

it(
  'rolls a busy pool through a kill -9, with no outage that the plan did not name',
  { timeout: 300_000 },
  async () => {
    const sim = await simulateNodes(env.client, {
      nodes: NODES,
      readyAfterMs: 300,
      terminateAfterMs: 100,
      bindClaims: true,
    });
    onTestFinished(() => sim.stop());
    await createWorkloads(env.client);
    const webhook = await startBrokerOperator(env.client);
    onTestFinished(webhook.stop);
    const observer = await startObserver(env.client);
    onTestFinished(observer.stop);

    // The roll is killed while its fifth node is down, and that node stays down until the next roll waits for it.
    const reboots = [];
    const { promise: powerOn, resolve: switchOn } = Promise.withResolvers();
    const crash = () => (first.kill('SIGKILL'), powerOn);
    const hook = await startHookService((name) =>
      sim.reboot(name, reboots.push(name) === 5 ? { whileDown: crash } : { downMs: 300 }),
    );
    const preview = await commandFor(env)('plan', '-l', 'pool=main', '--by', ZONE, '-o', 'json');
    const first = startRoll(hook);
    const killed = await first;
    expect(killed.code, killed.stderr).toBe(null);
    const [run] = (await getDrainStatus(env.client)).runs;
    expect([run.finished.length, run.active.length, run.pending.length]).toEqual([4, 1, 4]);

    const second = startRoll(hook);
    const isWaiting = `${reboots[4]}: waiting for the node to come back`;
    await expect.poll(() => second.stderr, { timeout: 120_000 }).toContain(isWaiting);
    expect(reboots).toHaveLength(5);
    switchOn();
    const { code, stderr } = await second;
    expect(code, stderr).toBe(0);

    const seen = await observer.finish();
    const outages = Object.keys(seen.fewestServing).filter((app) => seen.fewestServing[app] === 0);
    const named = preview.json.workloads.filter(({ outage }) => outage).map(({ name }) => name);
    expect(named.toSorted()).toEqual(['ledger', 'reports']);
    expect(outages.toSorted()).toEqual(named.toSorted());
    expect(killed.stderr).toMatch(/2 outages[^]*Goes down[^]*: draining/);
    for (const { name, minAvailable = 0 } of WORKLOADS)
      expect(seen.fewestServing[name], name).toBeGreaterThanOrEqual(minAvailable);
    expect(seen).toMatchObject({
      fewestServing: { db: 2, broker: 2, ingress: 8 },
      mostNodesOut: 1,
      zoneOrder: ['a', 'b', 'c'],
      downWithPods: new Set(['agent']),
    });
    expect(reboots.toSorted((a, b) => a.localeCompare(b))).toEqual(NODES.map(({ name }) => name));
    expect(webhook.restarted.length).toBeGreaterThanOrEqual(3);
    expect(await getDrainStatus(env.client)).toEqual({ cordons: [], runs: [], surges: [] });
    const { items } = await env.client.list(Pods);
    expect(items.filter(isReady)).toHaveLength(WORKLOADS.reduce((sum, { replicas }) => sum + replicas, 0));
  },
);
