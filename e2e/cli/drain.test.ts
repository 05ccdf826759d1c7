import { DaemonSets, Nodes, StatefulSets } from '@keelson/core';
import { describe, it } from 'vitest';
import { useStages } from '../drain/stage.ts';
import { startEvictionWebhook } from '../support/eviction-webhook.ts';
import { until } from '../support/until.ts';
import { commandFor, commandWithRulesOf } from './command.ts';

const { env, createStage } = useStages();
const keelson = commandFor(env);
const cli = (...args) => keelson('drain', ...args);

describe.concurrent('keelson drain', () => {
  it('refuses before any write, names the flags, and drains with them', async ({ expect }) => {
    const stage = await createStage();
    await Promise.all([stage.addPod('bare'), stage.addWorkload('agent', 1, { resource: DaemonSets })]);
    const refused = await cli(stage.node, '--ignore-daemonsets=false');
    expect(refused.code).toBe(3);
    expect(refused.stderr).toMatch(/allow with --ignore-daemonsets[^]*pass --force/);
    expect((await stage.getNode()).spec.unschedulable).toBeUndefined();

    const drainer = await commandWithRulesOf(env, 'drain');
    const { code, stdout } = await drainer('drain', stage.node, '--force');
    expect(code).toBe(0);
    expect(stdout).toContain(`${stage.node}: ${stage.namespace}/bare evicted`);
    expect(stdout).not.toContain('\u001b');
  });

  it('plans, and then surges several nodes with JSON output', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await stage.addBudget('web', { minAvailable: 1 }, 1);
    const second = await stage.addNode('b');
    expect(await cli(stage.node, '--plan', '--surge=false')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('leave out --surge=false'),
    });
    const { code, stdout } = await cli(stage.node, (await createStage()).node, '-o', 'json');
    expect(code).toBe(0);
    expect(JSON.parse(stdout).nodes).toMatchObject([
      { outcome: 'drained', report: { pods: [{ surged: true }] } },
      { outcome: 'drained' },
    ]);
    expect((await stage.listPods()).map((pod) => pod.spec.nodeName)).toEqual([second]);
  });

  it.for(['SIGINT', 'SIGHUP'])(
    'tells blocked from interrupted, and rolls back on %s',
    async (signal, { expect }) => {
      const stage = await createStage();
      await stage.addBlockedPod('db');
      const running = keelson.spawn('drain', stage.node, '--force', '--rollback');
      await until(() => running.stdout.includes('blocked'));
      running.kill(signal);
      expect((await running).code).toBe(130);
      expect((await stage.getNode()).spec.unschedulable).toBeUndefined();
      expect(await cli(stage.node, '--force', '--timeout=10s')).toMatchObject({
        code: 3,
        stderr: expect.stringContaining(`budget ${stage.namespace}/db`),
      });
    },
  );

  it('hears from an eviction webhook with --check-evictions, and bypasses it with --delete-after', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    await stage.addPod('db');
    const denial = { code: 403, message: 'ask the database team' };
    const webhook = await startEvictionWebhook(env.client, stage.key('db'), () => denial);
    context.onTestFinished(webhook.stop);
    expect((await cli(stage.node, '--force', '--plan')).code).toBe(0);
    expect(await cli(stage.node, '--force', '--plan', '--check-evictions', '-o', 'json')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining(denial.message),
    });
    expect((await cli(stage.node, '--force', '--dry-run=server')).code).toBe(1);
    expect(await cli(stage.node, '--force', '--delete-after=1s', '-o', 'json')).toMatchObject({
      code: 0,
      json: { nodes: [{ report: { pods: [{ name: 'db', state: 'deleted' }] } }] },
    });
  });

  it('fails on a mistyped node, and says so for a mistyped flag', async ({ expect }) => {
    expect(await cli('no-such-node')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not found'),
    });
    expect((await cli('no-such-node', '--ignore-missing')).code).toBe(0);
    expect(await cli('--surge', 'false')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('as in --surge=false'),
    });
    expect(await cli('a', '--timeout=soon')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--timeout'),
    });
  });

  it('prints JSON with a reason on SIGTERM, and for a missing node', async ({ expect }) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const running = keelson.spawn('drain', stage.node, '--force=1', '--output', 'json');
    await until(() => running.stderr.includes('blocked'));
    running.kill('SIGTERM');
    expect(await running).toMatchObject({
      code: 130,
      json: {
        reason: 'interrupted',
        nodes: [{ outcome: 'failed', report: { pods: [{ state: 'blocked' }] } }],
      },
    });
    expect(await cli('no-such-node', '-o=json')).toMatchObject({
      code: 1,
      json: { reason: 'not-found', nodes: [] },
    });
    expect(await cli('-l', 'no=match', '--plan', '-ojson')).toMatchObject({
      code: 1,
      json: { reason: 'not-found', plans: [] },
    });
  });

  it('tells a slow budget from a blocked one, and exits with 3 for both', async ({ expect }) => {
    const [slow, blocked] = await Promise.all([createStage(), createStage()]);
    await Promise.all([slow.addWorkload('web', 2), blocked.addBlockedPod('db')]);
    await slow.addBudget('web', { maxUnavailable: 1 }, 2);
    await slow.addNode('b', { sluggish: true });
    const [first, second] = await Promise.all(
      [slow, blocked].map(({ node }) => cli(node, '--force', '--timeout=.1m', '-o', 'json')),
    );
    expect(first).toMatchObject({
      code: 3,
      json: { reason: 'slow' },
      stderr: expect.stringContaining('Slow, not blocked'),
    });
    expect(second).toMatchObject({
      code: 3,
      json: { reason: 'blocked' },
      stderr: expect.stringContaining('Blocked: '),
    });
  });

  it('keeps the JSON of a plan, and needs no right to list nodes for it', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('bare');
    const rules = [
      { apiGroups: [''], resources: ['nodes'], verbs: ['get'] },
      { apiGroups: ['', 'policy'], resources: ['pods', 'poddisruptionbudgets'], verbs: ['list'] },
    ];
    const reader = commandFor(await env.createUser({ rules }));
    for (const mode of ['true', 'client'])
      expect(await reader('drain', stage.node, `--dry-run=${mode}`, '--force', '-o', 'json')).toMatchObject({
        code: 0,
        json: {
          plans: [
            { node: stage.node, verdict: 'ready', pods: [{ name: 'bare', action: 'evict' }], blockers: [] },
          ],
        },
      });
    expect((await stage.getNode()).spec.unschedulable).toBeUndefined();
  });

  it('says first that a decommission strands a pod, and says so again afterwards', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('db', 1, { resource: StatefulSets });
    const second = await stage.addNode('b');
    const refused = ['-l', `stage=${stage.namespace}`, '--decommission'];
    expect(await keelson('plan', ...refused)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('--allow-downtime=lasting'),
    });
    const args = [...refused, '--allow-downtime=lasting'];
    expect(await keelson('plan', ...args)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Goes down\n +StatefulSet .*db on .*, and stays down/),
    });
    expect(await keelson('plan', ...args, '--fail-on', 'stranded', '-o', 'json')).toMatchObject({
      code: 3,
      json: { reason: 'stranded', workloads: [{ name: 'db', stranded: 1 }] },
    });
    expect(await cli(...args, '--fail-on=outage')).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('fails on outage'),
    });
    expect((await stage.getNode()).spec.unschedulable).toBeUndefined();

    const { code, stdout } = await cli(...args, '--settle=false');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^Context .*, server https:[^]*stays down[^]*db-0 evicted[^]*Done: 2 of 2[^]*db has 1 pod without a node/,
    );
    expect((await env.client.get(Nodes, { name: second })).spec.unschedulable).toBe(true);
  });

  it('leaves a last pod that has nowhere to go, and names the flag', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('db', 1, { resource: StatefulSets });
    const { code, stderr } = await cli(stage.node);
    expect([code, stderr]).toEqual([
      3,
      expect.stringMatching(/db-0: refused[^]*pass --allow-downtime=lasting/),
    ]);
    expect(stderr).not.toContain('allowDowntime');
  });

  it('does not call a drain free of outages if it has not looked', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    const { stdout } = await cli(stage.node, '--surge=false', '--allow-downtime=lasting', '--settle=false');
    expect(stdout).toContain(`Not checked for downtime: Deployment ${stage.namespace}/web.`);
    expect(stdout).not.toContain('No eviction took');
  });

  it('never takes both replicas of a workload without a budget', async ({ expect }) => {
    const stage = await createStage();
    const second = await stage.addNode('b');
    const containers = [{ name: 'app', image: 'app', ports: [{ containerPort: 80, hostPort: 80 }] }];
    await stage.addWorkload('web', 2, { podSpec: { containers } });
    await stage.addNode('spare', { sluggish: true });
    const running = cli(stage.node, second);
    await until(() => running.stdout.includes('has 1 of 2 available'));
    running.kill();
    await running;
    expect((await stage.getNode(second)).spec.unschedulable).toBeUndefined();
  });

  it('fails a decommission whose workloads do not come back', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('db', 1, { resource: StatefulSets });
    expect(
      await cli(
        stage.node,
        '--decommission',
        '--allow-downtime=lasting',
        '--recovery-timeout=2s',
        '-o',
        'json',
      ),
    ).toMatchObject({
      code: 1,
      json: { reason: 'unsettled', nodes: [{ unsettled: [{ name: 'db', available: 0 }] }] },
    });
  });
});

describe.concurrent('keelson status, cordon and uncordon', () => {
  it('show and mend a surge that was killed, after kubectl uncordon', async ({ expect }) => {
    const stage = await createStage();
    const [pod] = await stage.addWorkload('web', 1);
    await stage.addNode('b', { sluggish: true });
    const running = keelson.spawn('drain', stage.node, '--surge');
    await until(async () => (await stage.listPods()).length === 2);
    running.kill('SIGKILL');
    await running;
    await stage.patchNode({ spec: { unschedulable: null } });

    const [reader, mender] = await Promise.all(
      ['status', 'uncordon'].map((name) => commandWithRulesOf(env, name)),
    );
    const status = (...args) => reader('status', '-l', `stage=${stage.namespace}`, ...args);
    expect((await status()).stdout).toMatch(
      new RegExp(`${pod.metadata.name} +on ${stage.node}[^]*keelson uncordon ${stage.node}`),
    );
    expect(await mender('uncordon', stage.node)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('restored'),
    });
    expect((await status('-o', 'json')).json).toMatchObject({ reason: 'done', cordons: [], surges: [] });
    await expect
      .poll(async () =>
        (await stage.listPods()).map(({ metadata }) => [metadata.name, metadata.ownerReferences?.[0].kind]),
      )
      .toEqual([[pod.metadata.name, 'ReplicaSet']]);
  });

  it('cordon as the user of --as, and undo that', async ({ expect }) => {
    const stage = await createStage();
    expect(await keelson('--as', 'nobody', '--request-timeout=20s', 'cordon', stage.node)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"nobody" cannot'),
    });
    const cordoner = await commandWithRulesOf(env, 'cordon');
    for (const outcome of ['cordoned', 'unchanged'])
      expect((await cordoner('-n', 'any', 'cordon', stage.node, '-ojson')).json.nodes).toMatchObject([
        { outcome },
      ]);
    expect((await keelson('uncordon', stage.node, '-ojson')).json.nodes).toMatchObject([
      { outcome: 'restored' },
    ]);
  });

  it("leave someone else's cordon, and say so", async ({ expect }) => {
    const stage = await createStage();
    const ours = await stage.addNode('b');
    await Promise.all([stage.cordonByHand(), cli(ours)]);
    const args = ['-l', `stage=${stage.namespace}`, '-o', 'json'];
    expect((await keelson('status', ...args)).json.cordons).toMatchObject([
      { owner: 'other' },
      { owner: 'drain' },
    ]);
    expect(await keelson('uncordon', ...args)).toMatchObject({
      code: 3,
      json: { nodes: [{ outcome: 'still-cordoned' }, { outcome: 'restored' }] },
    });
    expect((await stage.getNode()).spec.unschedulable).toBe(true);
  });
});
