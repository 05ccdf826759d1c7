import { DaemonSets, Nodes } from '@keelson/core';
import { beforeAll, describe, it } from 'vitest';
import { useStages } from '../drain/stage.ts';
import { commandWithRulesOf } from './command.ts';
import { poolOn } from './pool.ts';

const { env, createStage } = useStages();
let keelson;
beforeAll(async () => {
  keelson = await commandWithRulesOf(env, 'roll', 'plan');
});
const createPool = async (context) => poolOn(await createStage(), keelson, context);

describe.concurrent('pods that stay on a node', () => {
  it('stop a roll whose pod selector is misspelt', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    await Promise.all([pool.addWorkload('web', 1), pool.addWorkload('agent', 1, { resource: DaemonSets })]);
    const { code, stdout, stderr } = await pool.roll(
      'one',
      pool.log,
      '--pod-selector=app=wbe',
      '--fail-on=outage',
    );
    expect([code, await pool.logged(), await pool.isCordoned()]).toEqual([3, [], false]);
    expect(stderr).toContain(`fails on outage: ${pool.namespace}/web.`);
    expect(stdout).toMatch(/1 at risk[^]*1 stays[^]*Stays on the node\n.*web-[^]*"app=wbe" matches no pod/);
    expect(stdout).not.toMatch(/safe|agent/);
  });

  it('are an outage only if no Ready pod is left, and only if the node goes down', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    await pool.addPod('bare', { labels: { 'cluster.x-k8s.io/drain': 'skip' } });
    await pool.addPod('static', { annotations: { 'kubernetes.io/config.mirror': 'x' } });
    const second = await pool.addNode('b');
    const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'web' } } };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    await pool.addWorkload('web', 2, { podSpec: { affinity } });
    await pool.addBudget('web', { minAvailable: 1 }, 2);
    const outages = async (command, ...args) => {
      const { json } = await keelson(
        command,
        pool.node,
        second,
        '--pod-selector=app!=web',
        '-ojson',
        ...args,
      );
      expect(json.warnings).toEqual([]);
      return json.workloads.filter(({ outage }) => outage).map(({ name }) => name);
    };
    expect(await outages('plan')).toEqual(['bare']);
    expect(await outages('plan', '--max-unavailable=2')).toEqual(['bare', 'web']);
    expect(await outages('plan', '--decommission')).toEqual(['bare', 'web']);
    expect(await outages('drain', '--plan')).toEqual([]);
  });

  it('get a warning from a plain drain whose pod selector matches none of them', async (context) => {
    const pool = await createPool(context);
    await pool.addPod('bare');
    context.expect(await keelson('drain', pool.node, '--pod-selector=app=wbe')).toMatchObject({
      code: 0,
      stdout: context.expect.stringContaining('"app=wbe" matches no pod'),
    });
  });
});

describe.concurrent('a roll that cannot start', () => {
  it('is blocked by a cordon that takes its only slot', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const second = await pool.addNode('b');
    const cordon = { type: 'merge', body: { spec: { unschedulable: true } } };
    await env.client.patch(Nodes, { name: pool.node }, cordon, { fieldManager: 'kubectl' });
    const blocked = {
      code: 3,
      stdout: expect.stringMatching(`Blocked[^]*${pool.node} is cordoned by kubectl[^]*--max-unavailable`),
      stderr: expect.stringContaining('The plan is blocked'),
    };
    expect(await keelson('plan', ...pool.scope)).toMatchObject(blocked);
    expect(await keelson('plan', ...pool.scope, '--run=one')).toMatchObject(blocked);
    expect(await pool.roll('one', pool.log, '--recovery-timeout=2s')).toMatchObject(blocked);
    expect((await keelson('plan', ...pool.scope, '--decommission')).code).toBe(0);

    expect(await keelson('plan', ...pool.scope, '--max-unavailable=100%', '-ojson')).toMatchObject({
      code: 0,
      json: { nodes: [{ node: second }], skipped: [{ node: pool.node, reason: 'cordoned' }] },
    });
    expect(await pool.roll('one', pool.log, '--max-unavailable=100%')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining(`Skipped: ${pool.node}. It is cordoned by kubectl.`),
    });
  });

  it('names the run that holds a node, and the ways out', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    await pool.addNode('b');
    await pool.roll('f1', 'exit 1');
    const advice = new RegExp(`${pool.node} is held by run f1[^]*Resume run f1[^]*keelson uncordon --run f1`);
    for (const slots of ['1', '2']) {
      const args = ['f2', pool.log, '--max-unavailable', slots, '--recovery-timeout=2s'];
      expect(await pool.roll(...args)).toMatchObject({ code: 3, stdout: expect.stringMatching(advice) });
      expect(await pool.logged()).toEqual([]);
    }
    expect(await pool.roll('f2', pool.log, '--allow-blocked', '--recovery-timeout=2s')).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(advice),
    });
    expect((await keelson('plan', ...pool.scope, '--run=f1')).code).toBe(0);
  });

  it('is refused by plan as by roll, but not for a label that only finished nodes have', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const second = await pool.addNode('b');
    await pool.patchNode({ metadata: { labels: { rack: 'a' } } });
    expect(await keelson('plan', ...pool.scope, '--by=rakc')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('None of the nodes has the label "rakc"'),
    });
    await pool.roll('one', `[ "$KEELSON_NODE" != ${second} ]`, '--by=rack');
    expect((await pool.roll('one', 'true', '--by=rack')).code).toBe(0);

    const noBootId = { type: 'merge', body: { status: { nodeInfo: { bootID: '' } } } };
    await env.client.patch(Nodes, { name: second }, noBootId, { subresource: 'status' });
    expect((await keelson('plan', ...pool.scope, '--await-reboot')).stderr).toContain(
      'status.nodeInfo.bootID',
    );
  });
});
