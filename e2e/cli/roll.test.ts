import { DaemonSets, Leases, StatefulSets } from '@keelson/core';
import { moveStep } from '@keelson/drain';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { beforeAll, describe, it } from 'vitest';
import { useStages } from '../drain/stage.ts';
import { until } from '../support/until.ts';
import { commandFor, commandWithRulesOf } from './command.ts';
import { poolOn } from './pool.ts';

const { env, createStage } = useStages();
let keelson;
beforeAll(async () => {
  keelson = await commandWithRulesOf(env, 'roll', 'plan');
});

const createPool = async (context) => poolOn(await createStage(), keelson, context);

describe.concurrent('keelson roll', () => {
  it('needs no further flags to surge a single replica, and does no node twice', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    await Promise.all([pool.addWorkload('web', 1), pool.addWorkload('agent', 1, { resource: DaemonSets })]);
    await pool.addBudget('web', { minAvailable: 1 }, 1);
    const second = await pool.addNode('b');
    const { code, json, stderr } = await pool.roll(
      'one',
      `${pool.log}; echo "$KEELSON_RUN $KEELSON_CONTEXT"`,
      '-o',
      'json',
    );
    expect({ code, json }, stderr).toMatchObject({
      code: 0,
      json: {
        reason: 'done',
        plan: { workloads: [{ name: 'web', outage: false }] },
        nodes: [{ outcome: 'drained' }, { outcome: 'drained' }],
        outages: [],
      },
    });
    expect(json.nodes[0].report.pods).toMatchObject([{ state: 'skipped' }, { surged: true }]);
    expect(stderr).toMatch(/^Context .*, server https:.*\nPlan: roll 2 nodes/);
    expect(stderr).toContain(`${second} | one ${json.context}\n`);
    expect([await pool.isCordoned(), await pool.isCordoned(second), await pool.holder()]).toEqual([
      false,
      false,
      '',
    ]);

    expect(await pool.roll('one', pool.log)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2 nodes finished'),
    });
    expect(await pool.logged()).toEqual([pool.node, second]);
  });

  it('stops at a failed hook, leaves its node cordoned, and resumes', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const second = await pool.addNode('b');
    expect(await pool.roll('one', 'exit 7', '-o', 'json')).toMatchObject({
      code: 1,
      json: {
        reason: 'hook-failed',
        message: expect.stringMatching(
          `^Finished 0 of 2 nodes[^]*exited with code 7[^]*2 nodes are left: .*${second}`,
        ),
        nodes: [{ outcome: 'failed' }, { outcome: 'not-started' }],
      },
    });
    expect([await pool.isCordoned(), await pool.holder()]).toEqual([true, '']);
    expect((await keelson('status', ...pool.scope)).stdout).toMatch(
      /failed while running the command[^]*by run one/,
    );
    expect((await pool.roll('one', 'sleep 600', '--exec-timeout=1s', '-o', 'json')).json).toMatchObject({
      reason: 'hook-failed',
      message: expect.stringContaining('raise --exec-timeout'),
    });
    expect((await pool.roll('one', pool.log)).code).toBe(0);
    expect(await pool.logged()).toEqual([pool.node, second]);
  });

  it('makes a second roll name the holder of the Lease, and wait', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const first = pool.roll('first', pool.logAndWait);
    await until(async () => (await pool.logged()).length === 1);
    const [second, third] = [pool.roll('second', pool.log), pool.roll('third', pool.log)];
    await until(() => [second, third].every(({ stdout }) => stdout.includes('is held by run first on')));
    expect((await keelson('status', ...pool.scope)).stdout).toContain('Roll under way: run first on');
    third.kill();
    expect((await third).code).toBe(130);
    expect(await pool.logged()).toHaveLength(1);
    await pool.release();
    expect([(await first).code, (await second).code]).toEqual([0, 0]);
    expect(await pool.logged()).toHaveLength(2);
  });

  it('stops when someone takes its Lease', async (context) => {
    const pool = await createPool(context);
    const running = pool.roll('one', pool.logAndWait, '-o', 'json');
    await until(async () => (await pool.logged()).length === 1);
    await env.client.patch(Leases, pool.key('roll'), {
      type: 'merge',
      body: { spec: { holderIdentity: 'rival' } },
    });
    context
      .expect(await running)
      .toMatchObject({ code: 1, json: { reason: 'lease-lost', nodes: [{ failedIn: 'hook' }] } });
    context.expect(await pool.isCordoned()).toBe(true);
  });

  it('touches no node if the plan is blocked', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    await pool.addNode('b');
    await pool.addBlockedPod('db', { nodeName: `${pool.namespace}-b` });
    const before = await pool.getNode();
    expect(await pool.roll('one', pool.log, '--force')).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/1 blocked[^]*Fix: /),
    });
    expect([await pool.getNode(), await pool.logged()]).toEqual([before, []]);
    expect((await pool.roll('one', pool.log, '--force', '--allow-blocked', '--timeout=5s')).code).toBe(3);
    expect(await pool.logged()).toEqual([pool.node]);
  });

  it('waits for a pod that must not be disrupted', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    await pool.addPod('job', { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } });
    const running = pool.roll('one', pool.log, '--force', '-o', 'json');
    await until(() => running.stderr.includes(`${pool.node}: cordoned`));
    await pool.setPodStatus('job', { phase: 'Succeeded' });
    const { code, stderr } = await running;
    expect(code).toBe(0);
    expect(stderr).toMatch(/1 safe, slow[^]*job waiting \(its annotation karpenter/);
  });

  it('is planned in full under the rules of plan alone', async (context) => {
    const pool = await createPool(context);
    await Promise.all([pool.addWorkload('web', 1), pool.addWorkload('db', 1, { resource: StatefulSets })]);
    await pool.addNode('b');
    const other = await createPool(context);
    const [surged] = await other.addWorkload('web', 1);
    await other.addNode('b', { sluggish: true });
    await moveStep(env.client, surged);
    const planner = await commandWithRulesOf(env, 'plan');
    const { code, json, stderr } = await planner(
      'plan',
      pool.node,
      '--run',
      'one',
      '--fail-on',
      'unknown',
      '-o',
      'json',
    );
    context.expect({ code, json }).toMatchObject({
      code: 0,
      json: {
        warnings: [context.expect.stringContaining('without permission to create pods')],
        workloads: [
          { name: 'db', outage: true },
          { name: 'web', outage: false },
        ],
      },
    });
    context.expect(stderr).toContain('2 pods to move, 1 by surge. 1 outage');
  });

  it('passes by a node that a named decommission has retired', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const second = await pool.addNode('b');
    expect((await keelson('drain', pool.node, '--decommission', '--run', 'old')).code).toBe(0);
    expect((await keelson('status', ...pool.scope)).stdout).toContain('retired by run old');
    expect(await pool.roll('one', pool.log)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Skipped: ${pool.node}`),
    });
    expect([await pool.isCordoned(), await pool.logged()]).toEqual([true, [second]]);
  });

  it('points kubectl in its command at the context of the roll', async (context) => {
    const pool = await createPool(context);
    const config = parse(await readFile(keelson.kubeconfigPath, 'utf8'));
    const [{ context: staging }] = config.contexts;
    const contexts = ['prod', 'staging'].map((name) => ({ name, context: staging }));
    const kubeconfigPath = join(pool.folder, 'kubeconfig');
    await writeFile(kubeconfigPath, JSON.stringify({ ...config, contexts, 'current-context': 'prod' }));
    const exec = `${env.binaries.kubectl} config current-context`;
    const args = [
      '--context',
      'staging',
      'roll',
      ...pool.scope,
      '--run=one',
      '--await-reboot=false',
      '--exec',
      exec,
    ];
    context
      .expect((await commandFor({ kubeconfigPath })(...args)).stdout)
      .toContain(`${pool.node} | staging\n`);
  });

  it('waits while --before says no, and stops if that cannot be run', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    expect(await pool.roll('one', pool.log, '--before', './no-such-check')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('could not run it'),
    });
    const running = pool.roll('one', pool.log, '--before', `test -e ${pool.folder}/go`);
    await until(() => running.stdout.includes('--before exited with code 1'));
    expect(await pool.isCordoned()).toBe(false);
    await pool.release();
    expect([(await running).code, await pool.logged()]).toEqual([0, [pool.node]]);
  });

  it.for([
    [
      'outage',
      ['--fail-on=outage'],
      (pool, name) =>
        pool.addWorkload('db', 1, {
          resource: StatefulSets,
          podSpec: { nodeSelector: { 'kubernetes.io/hostname': name } },
        }),
    ],
    ['blocked', ['--force'], (pool, nodeName) => pool.addBlockedPod('db', { nodeName })],
  ])(
    'plans each node again, and stops before one that has become %s',
    async ([reason, args, change], context) => {
      const pool = await createPool(context);
      const second = await pool.addNode('b');
      const running = pool.roll('one', pool.logAndWait, ...args, '-ojson');
      await until(async () => (await pool.logged()).length === 1);
      await change(pool, second);
      await pool.release();
      context.expect(await running).toMatchObject({
        code: 3,
        json: { reason, nodes: [{ outcome: 'drained' }, { failedIn: 'checking' }] },
      });
      context.expect(await pool.isCordoned(second)).toBe(false);
    },
  );

  it('says which workload went down, and for how long', async (context) => {
    const pool = await createPool(context);
    await pool.addWorkload('db', 1, { resource: StatefulSets });
    const { json, stderr } = await pool.roll('one', 'sleep 1', '-ojson');
    context.expect(json.outages).toMatchObject([{ kind: 'StatefulSet', name: 'db', isOver: true }]);
    context.expect(json.outages[0].durationMs).toBeGreaterThan(1000);
    context.expect(stderr).toMatch(/Went down: StatefulSet .*\/db, for \d+s/);
  });

  it('keeps a node cordoned until it has rebooted', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const running = pool.roll('one', 'true', '--await-reboot');
    await until(() => running.stdout.includes('waiting for the node to come back'));
    expect(await pool.isCordoned()).toBe(true);
    await pool.sim.reboot(pool.node);
    expect([(await running).code, await pool.isCordoned()]).toEqual([0, false]);
  });
});
