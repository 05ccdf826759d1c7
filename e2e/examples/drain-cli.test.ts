import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { DaemonSets } from '@keelson/core';
import { describe, it } from 'vitest';
import { useStages } from '../drain/stage.ts';
import { until } from '../support/until.ts';

const { env, createStage } = useStages();

function start(script, ...args) {
  const child = spawn(process.execPath, [join(import.meta.dirname, '../../examples', script), ...args]);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (text) => (output[stream] += text));
  return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}
const cli = (...args) => start('drain-cli/src/main.ts', '--kubeconfig', env.kubeconfigPath, ...args);

describe.concurrent('drain-cli', () => {
  it("keeps kubectl's safe defaults, names the flags, and drains with them", async ({ expect }) => {
    const stage = await createStage();
    await Promise.all([stage.addPod('bare'), stage.addWorkload('agent', 1, { resource: DaemonSets })]);
    const refused = await cli(stage.node).done;
    expect(refused.code).toBe(3);
    expect(refused.stderr).toMatch(/allow with --ignore-daemonsets[^]*allow with --force/);
    expect((await stage.getNode()).spec.unschedulable).toBeUndefined();

    const { code, stdout } = await cli(stage.node, '--force', '--ignore-daemonsets').done;
    expect(code).toBe(0);
    expect(stdout).toContain(`${stage.node}: ${stage.namespace}/bare evicted`);
    expect(stdout).not.toContain('\u001b');
  });

  it('plans, and then surges several nodes with JSON output', async ({ expect }) => {
    const stage = await createStage();
    await stage.addWorkload('web', 1);
    await stage.addBudget('web', { minAvailable: 1 }, 1);
    const second = await stage.addNode('b');
    expect(await cli(stage.node, '--plan').done).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('use --surge'),
    });
    const { code, stdout } = await cli(stage.node, (await createStage()).node, '--surge', '-o', 'json').done;
    expect(code).toBe(0);
    expect(JSON.parse(stdout).nodes).toMatchObject([
      { outcome: 'drained', report: { pods: [{ surged: true }] } },
      { outcome: 'drained' },
    ]);
    expect((await stage.listPods()).map((pod) => pod.spec.nodeName)).toEqual([second]);
  });

  it('tells blocked from interrupted, and rolls back on Ctrl-C', async ({ expect }) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const running = cli(stage.node, '--force', '--rollback');
    await until(() => running.output.stdout.includes('blocked'));
    running.child.kill('SIGINT');
    expect((await running.done).code).toBe(130);
    expect((await stage.getNode()).spec.unschedulable).toBeUndefined();
    expect(await cli(stage.node, '--force', '--timeout=10s').done).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(`budget ${stage.namespace}/db`),
    });
  });

  it('fails on a mistyped node, and says so for a mistyped flag', async ({ expect }) => {
    expect(await cli('no-such-node').done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not found'),
    });
    expect(await cli('a', '--timeout=soon').done).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--timeout'),
    });
  });

  it(
    'the demo foresees a stranded pod, and moves its single replica with no gap',
    { timeout: 240_000 },
    async ({ expect }) => {
      const { code, stdout, stderr } = await start('demo/main.ts').done;
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      expect(stdout).toMatch(
        /db-0 +evict +nowhere [^]*1 pod stays Pending[^]*Verdict: blocked[^]*it runs again[^]*worker-1 \(cordoned\) +logs\n[^]*checkout: 1\n$/,
      );
    },
  );
});
