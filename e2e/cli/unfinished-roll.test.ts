import { isForbidden, Namespaces, Pods } from '@keelson/core';
import { beforeAll, describe, it } from 'vitest';
import { useStages } from '../drain/stage.ts';
import { buildPod } from '../support/pod.ts';
import { until } from '../support/until.ts';
import { commandFor, commandWithRulesOf } from './command.ts';
import { poolOn } from './pool.ts';

const { env, createStage } = useStages();
let keelson;
beforeAll(async () => {
  keelson = await commandWithRulesOf(env, 'roll', 'plan');
});
const createPool = async (context) => poolOn(await createStage(), keelson, context);

describe.concurrent('a roll that is under way', () => {
  it('keeps its nodes from uncordon, until it is interrupted', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const second = await pool.addNode('b');
    const mender = await commandWithRulesOf(env, 'uncordon');
    const running = pool.roll('one', pool.logAndWait);
    await until(async () => (await pool.logged()).length === 1);
    expect(await mender('uncordon', ...pool.scope, '-ojson')).toMatchObject({
      code: 3,
      json: { nodes: [{ outcome: 'in-use' }, { outcome: 'in-use' }] },
      stderr: expect.stringMatching(/Run one is using .*from .*pid[^]*Stop that roll/),
    });
    expect(await pool.isCordoned()).toBe(true);
    expect((await keelson('status', ...pool.scope)).stdout).not.toContain('uncordon');

    running.kill();
    const { code, stdout, stderr } = await running;
    expect([code, stdout]).toEqual([130, expect.stringContaining(`${pool.node}: interrupted`)]);
    expect(stderr).toMatch(
      new RegExp(`${pool.node} stays cordoned[^]*2 nodes are left: ${pool.node}, ${second}`),
    );
    expect((await keelson('status', ...pool.scope)).stdout).toMatch(
      /last seen running the command[^]*probably stopped/,
    );
    expect(await mender('uncordon', ...pool.scope)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(`keelson uncordon ${pool.node} --run one`),
    });
    expect((await mender('uncordon', ...pool.scope, '--run=one')).code).toBe(0);
  });

  it('stops, and leaves the last pod, if no replacement is admitted', async (context) => {
    const pool = await poolOn(await createStage(), commandFor(env), context);
    const [pod] = await pool.addWorkload('web', 1);
    await pool.addNode('b');
    const body = { metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } } };
    await env.client.patch(Namespaces, { name: pool.namespace }, { type: 'merge', body });
    const probe = buildPod(pool.key('probe'));
    await until(() => env.client.create(Pods, probe, { dryRun: true }).then(() => false, isForbidden));
    const { code, stdout } = await pool.roll('one', pool.log);
    context.expect([code, stdout]).toEqual([3, context.expect.stringMatching(/Blocked[^]*PodSecurity/)]);
    context
      .expect([await pool.logged(), (await pool.getPod(pod.metadata.name)).metadata.deletionTimestamp])
      .toEqual([[], undefined]);
  });

  it('surges a last pod that has no room, and waits for the autoscaler', async (context) => {
    const pool = await createPool(context);
    await pool.patchNode({ metadata: { labels: { 'karpenter.sh/nodepool': 'main' } } });
    await pool.addWorkload('web', 1);
    const running = pool.roll('one', pool.log, '-ojson');
    await until(async () => (await pool.listPods()).some(({ spec }) => !spec.nodeName));
    await pool.addNode('added');
    context.expect(await running).toMatchObject({
      code: 0,
      json: { outages: [], nodes: [{ report: { pods: [{ surged: true }] } }] },
    });
  });

  it('reports a cordon that it lost to a user who may not read the Lease', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const rules = [{ apiGroups: [''], resources: ['nodes', 'pods'], verbs: ['get', 'list', 'patch'] }];
    const mender = commandFor(await env.createUser({ rules }));
    const running = pool.roll('one', pool.logAndWait, '-ojson');
    await until(async () => (await pool.logged()).length === 1);
    expect(await mender('uncordon', ...pool.scope, '--force')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Could not check whether a roll is under way[^]*restored/),
    });
    await pool.release();
    expect(await running).toMatchObject({
      code: 0,
      json: { nodes: [{ warnings: [expect.stringContaining('lost its cordon')] }] },
      stderr: expect.stringMatching(/Done: [^]*Warning: .*lost its cordon/),
    });
  });
});

describe.concurrent('a roll that has stopped', () => {
  it('says that a resume does not repeat the command of a node that has not rebooted', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const roll = () => pool.roll('one', pool.log, '--await-reboot', '--recovery-timeout=2s');
    const { stderr } = await roll();
    expect(stderr).toMatch(new RegExp(`does not repeat[^]*keelson uncordon ${pool.node}`));
    expect(stderr).not.toContain('again to resume');
    await keelson('uncordon', ...pool.scope, '--run=one');
    await roll();
    expect(await pool.logged()).toHaveLength(2);
  });

  it('waits for no node that never went down, and counts only the nodes that it rolls', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    await pool.addPod('job', { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } });
    const first = pool.roll('one', pool.log, '--force');
    await until(() => first.stdout.includes(`${pool.node}: cordoned`));
    first.kill();
    await first;
    await pool.removePod('job');
    const { stdout } = await pool.roll('one', pool.log);
    expect(stdout.slice(0, stdout.indexOf('running the command'))).not.toContain('come back');
    expect((await pool.roll('one', pool.log)).stdout).toMatch(
      /Done: 0 of 1 node in .*1 was already finished/,
    );
  });

  it('is not resumed by a roll of another pool with the same ID', async (context) => {
    const { expect } = context;
    const [stopped, other] = await Promise.all([createPool(context), createPool(context)]);
    expect((await stopped.roll('monthly', 'exit 7')).code).toBe(1);
    const plan = (...nodes) =>
      keelson('plan', ...nodes, '--run=monthly', `--lease=${stopped.namespace}/roll`, '-ojson');
    expect((await plan(other.node)).stderr).not.toContain('Resuming');
    expect(await plan(stopped.node, 'gone')).toMatchObject({ code: 1, json: { reason: 'not-found' } });
    expect(await plan(stopped.node)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Resuming run monthly: 0 nodes finished'),
    });
    const { code, stdout } = await other.roll('monthly', other.log);
    expect([code, stdout]).toEqual([0, expect.not.stringContaining('Resuming')]);
  });

  it('has removed its only node, and can be resumed or given up all the same', async (context) => {
    const { expect } = context;
    const pool = await createPool(context);
    const runId = pool.namespace;
    const remove = `${env.binaries.kubectl} --kubeconfig ${env.kubeconfigPath} --cache-dir ${pool.folder} delete node "$KEELSON_NODE"`;
    const roll = () => pool.roll(runId, remove, '--await-reboot', '--recovery-timeout=2s', '-ojson');
    expect((await roll()).json).toMatchObject({
      reason: 'not-replaced',
      message: expect.stringContaining('--pool'),
    });
    expect((await keelson('status', ...pool.scope)).stdout).toContain('last seen waiting for a new node');
    expect((await roll()).json).toMatchObject({ reason: 'not-replaced' });
    expect((await keelson('uncordon', '--run', runId, `--lease=${pool.namespace}/roll`)).code).toBe(0);
    await pool.addNode('new');
    expect((await keelson('status', ...pool.scope, '-ojson')).json.runs).toEqual([]);
    expect((await roll()).json).toMatchObject({ reason: 'done', nodes: [{ skipped: 'joined' }] });
  });

  it('is not hidden by a misspelt selector', async ({ expect }) => {
    expect(await keelson('status', '-l', 'pool=wbe', '-ojson')).toMatchObject({
      code: 1,
      json: { reason: 'not-found' },
    });
  });
});
