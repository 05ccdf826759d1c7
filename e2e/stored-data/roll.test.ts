import { isRunningAndReady } from '@keelson/cloneset-utils';
import { Nodes, Pods } from '@keelson/core';
import { drainNodes, getDrainStatus, uncordonNode } from '@keelson/drain';
import { simulateNodes } from '@keelson/testenv';
import { describe, it } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { marksOf } from './marks.ts';
import { releasesWith } from './releases.ts';
import { restore } from './restore.ts';

const env = useTestEnv({ controllerManager: true, scheduler: true });
const FINISHED = ['drain.keelson.dev/finished-runs'];
const readMarks = (names) =>
  Promise.all(names.map(async (name) => marksOf(await env.client.get(Nodes, { name }))));

/** The run's ID is the namespace. It had finished `done`, was working on `node`, and had `next` to come. */
async function restoreRoll(release, phase) {
  const runId = await restore(env.client, release, phase);
  return { runId, names: ['done', 'node', 'next'].map((name) => `${runId}-${name}`) };
}

describe.each(releasesWith('draining'))('a roll that release %s began', (release) => {
  it.for([
    ['draining', ['node', 'next']],
    ['hook', ['node', 'next']],
    ['recovering', ['next']],
    ['settling', ['next']],
  ])('is finished from the phase %s', async ([phase, expectedHooks], { expect, onTestFinished }) => {
    const { runId, names } = await restoreRoll(release, phase);
    const nodes = await simulateNodes(env.client, { nodes: names });
    onTestFinished(() => nodes.stop());
    const hooks = [];
    const [report] = await Promise.all([
      drainNodes(env.client, names, {
        runId,
        maxUnavailable: 1,
        settle: true,
        awaitReboot: true,
        timeoutMs: 90_000,
        onDrained: (name) => (hooks.push(name), nodes.reboot(name, { downMs: 0 })),
      }),
      // The reboot that the release had asked for.
      phase === 'recovering' && nodes.reboot(names[1], { downMs: 0 }),
    ]);
    expect(hooks).toEqual(expectedHooks.map((name) => `${runId}-${name}`));
    expect(report.nodes.find(({ node }) => node === names[0])).toMatchObject({ skipped: 'finished' });
    expect(await readMarks(names)).toEqual([FINISHED, FINISHED, FINISHED]);
    expect((await env.client.list(Pods, { namespace: runId })).items.filter(isRunningAndReady)).toHaveLength(
      1,
    );
  });

  it.concurrent.for(['draining', 'hook', 'recovering', 'settling'])(
    'is shown in the phase %s, and can be given up',
    async (phase, { expect }) => {
      const { runId, names } = await restoreRoll(release, phase);
      const { runs } = await getDrainStatus(env.client);
      expect(runs.find((run) => run.runId === runId)).toMatchObject({
        finished: [names[0]],
        active: [{ node: names[1], phase }],
        pending: [names[2]],
      });
      for (const name of names) await uncordonNode(env.client, name, { runId });
      expect(await readMarks(names)).toEqual([FINISHED, [], []]);
    },
  );
});

describe.each(releasesWith('retired'))('a node that release %s retired', (release) => {
  it('takes no slot of a later run, and stays cordoned until its run is named', async (context) => {
    const { expect } = context;
    const runId = await restore(env.client, release, 'retired');
    const [retired, idle] = [`${runId}-spare`, `${runId}-idle`];
    const nodes = await simulateNodes(env.client, { nodes: [idle] });
    context.onTestFinished(() => nodes.stop());
    const report = await drainNodes(env.client, [retired, idle], { runId: 'later', maxUnavailable: 1 });
    expect(report.nodes.find(({ node }) => node === idle).outcome).toBe('drained');
    expect((await readMarks([retired]))[0]).toContain('unschedulable');

    await uncordonNode(env.client, retired, { runId });
    expect(await readMarks([retired])).toEqual([FINISHED]);
  });
});
