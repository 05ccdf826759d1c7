import { sleep } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { drainStep, uncordonNode } from '../src/index.ts';
import { isReady, NODE } from './cluster.ts';
import { settle } from './fake-time.ts';
import { AS_KUBECTL, setUp } from './fixtures.ts';
import { forbidden, unavailable } from './scripted-client.ts';

const CHECKPOINT = 'drain.keelson.dev/checkpoint';
const isOut = (pod) => pod.metadata.annotations?.['drain.keelson.dev/surge'] !== undefined;

/** Steps as a reconciler does, until the drain is done or has an error. */
async function takeSteps(client, options, most = 100) {
  const steps = [];
  do {
    if (steps.length > 0) await settle(sleep(steps.at(-1).requeueAfterMs));
    steps.push(await settle(drainStep(client, NODE, options)));
  } while (!steps.at(-1).done && !steps.at(-1).error && steps.length < most);
  return steps;
}

describe('from one step to the next', () => {
  it('a surge goes on, and nothing is rolled back', async () => {
    const { cluster, client } = setUp();
    cluster.startMs = 7000;
    cluster.addDeployment('web', [NODE], { budget: { minAvailable: 1 } });
    const steps = await takeSteps(client, { surge: true, rollback: true });
    expect(steps).toMatchObject([
      {
        done: false,
        message: expect.stringContaining('shop/web-0: waiting for a replacement'),
        report: { rolledBack: false },
      },
      { done: true, report: { pods: [{ state: 'evicted', surged: true }] } },
    ]);
    expect(steps[1]).not.toHaveProperty('requeueAfterMs');
    expect(cluster.history.filter(({ type, plural }) => type === 'ADDED' && plural === 'pods')).toHaveLength(
      2,
    );
    expect(cluster.node.metadata.annotations).not.toHaveProperty([CHECKPOINT]);
  });

  it.each([
    ['before it has read the node leaves the surge', 0, true],
    ['later rolls the surge back', 1000, false],
  ])('a step that is aborted %s', async (_title, afterMs, staysOut) => {
    const { cluster, client } = setUp();
    cluster.startMs = Infinity;
    cluster.addDeployment('web', [NODE]);
    await takeSteps(client, { surge: true }, 1);
    const stop = new AbortController();
    const step = drainStep(client, NODE, { surge: true, signal: stop.signal });
    const abort = () => stop.abort(new Error('stop'));
    if (afterMs > 0) setTimeout(abort, afterMs);
    else abort();
    await expect(settle(step)).rejects.toThrow('stop');
    expect(cluster.podsHere().map(isOut)).toEqual([staysOut]);
  });

  it('maxPerWorkload holds', async () => {
    const { cluster, client } = setUp();
    cluster.startMs = 7000;
    cluster.addDeployment('web', [NODE, NODE, NODE]);
    let most = 0;
    cluster.listeners.add(() => {
      most = Math.max(most, cluster.podsHere().filter((pod) => isOut(pod) && isReady(pod)).length);
    });
    expect((await takeSteps(client, { surge: true })).at(-1).done).toBe(true);
    expect(most).toBe(1);
  });

  it.each([
    [{ surge: { readyTimeoutMs: 20_000 } }, 'refused'],
    [{ surge: { when: 'always', readyTimeoutMs: 20_000 } }, 'replacement-not-ready'],
    [{ surge: true, timeoutMs: 20_000 }, 'timeout'],
  ])('the clock of %j runs on, and the pod is then put back', async (options, reason) => {
    const { cluster, client, elapsedMs } = setUp();
    cluster.startMs = Infinity;
    cluster.addDeployment('web', [NODE]);
    expect((await takeSteps(client, options)).at(-1)).toMatchObject({ done: false, error: { reason } });
    expect(elapsedMs()).toBeGreaterThanOrEqual(20_000);
    expect(elapsedMs()).toBeLessThan(26_000);
    expect(cluster.podsHere().map(isOut)).toEqual([false]);
  });

  it('a checkpoint that would outgrow its limit ends the drain before any eviction', async () => {
    const { cluster, client } = setUp();
    cluster.addDeployment('web', [NODE]);
    const stored = JSON.stringify({ other: 'x'.repeat(128 * 1024 - 100) });
    cluster.node.spec.unschedulable = true;
    cluster.node.metadata.annotations = { [CHECKPOINT]: stored };
    const steps = await takeSteps(client, { waitForReplacements: true });
    expect(steps.at(-1).error.message).toContain('exceeds 131072 bytes. Use drainNode');
    expect(cluster.podsHere()).toHaveLength(1);
  });

  it('the deadline runs on', async () => {
    const { cluster, client, elapsedMs } = setUp();
    cluster.addDeployment('web', [NODE], { budget: { minAvailable: 1 } });
    const steps = await takeSteps(client, { surge: false, deleteAfterMs: 20_000 });
    expect(steps.at(-1).report.pods).toMatchObject([{ state: 'deleted', bypassedBudgets: ['shop/web'] }]);
    expect(Math.floor(elapsedMs() / 1000)).toBe(20);
  });

  it('returning pods are counted', async () => {
    const { cluster, client, count } = setUp();
    cluster.addDeployment('clingy', [NODE], { returns: true });
    // Each step ends before the pod that it evicted is back.
    const steps = await takeSteps(client, { ...AS_KUBECTL, forMs: 15 });
    expect(steps.at(-1).error.reason).toBe('returning');
    expect([steps.length, count('evict')]).toEqual([4, 3]);
  });

  it('replacements are still awaited, also after a crash', async () => {
    let isDead = false;
    const { cluster, client } = setUp(() => (isDead ? { error: unavailable() } : undefined));
    cluster.startMs = 30_000;
    cluster.addDeployment('web', [NODE]);
    cluster.onRemoval = () => (isDead = true);
    const options = { surge: false, waitForReplacements: true, reportReplacements: true };
    await settle(drainStep(client, NODE, options));
    isDead = false;
    const steps = await takeSteps(client, options);
    expect(steps[0]).toMatchObject({
      done: false,
      report: {
        pods: [],
        waiting: { for: 'replacements' },
        replacements: [{ pods: [{ state: 'starting' }] }],
      },
    });
    expect(steps.at(-1)).toMatchObject({
      done: true,
      report: { replacements: [{ name: 'web-v1', pods: [{ state: 'ready' }] }] },
    });
  });

  it.each([{}, { 'node.kubernetes.io/exclude-from-external-load-balancers': '' }])(
    'the wait for load balancers runs on (labels %j), and a drained node needs no more writes',
    async (labels) => {
      const { cluster, client, elapsedMs, count } = setUp();
      cluster.merge('nodes', NODE, { metadata: { labels } });
      cluster.addDeployment('web', [NODE]);
      const options = { leaveLoadBalancers: { delayMs: 14_000 }, deleteAfterMs: 60_000 };
      expect(await takeSteps(client, options)).toHaveLength(3);
      expect(Math.floor(elapsedMs() / 1000)).toBe(14);
      const writes = count('patch', 'nodes');
      expect(await takeSteps(client, options)).toHaveLength(1);
      expect(count('patch', 'nodes')).toBe(writes);
    },
  );

  it('steps that only wait write nothing, and uncordonNode removes the checkpoint', async () => {
    const { cluster, client, count } = setUp();
    cluster.addDeployment('web', [NODE], { budget: { minAvailable: 1 } });
    await takeSteps(client, { surge: false }, 5);
    expect(count('patch', 'nodes')).toBe(2);
    expect(cluster.node.metadata.annotations).toHaveProperty([CHECKPOINT]);
    await settle(uncordonNode(client, NODE));
    expect(cluster.node.metadata.annotations).toEqual({});
  });

  it.each([
    '{',
    '[]',
    '{"startedAt":7,"returning":{"evicted":{"a":3}},"replacements":[null,{"kind":"Pod"}]}',
  ])('the damaged checkpoint %s does no harm', async (text) => {
    const { cluster, client } = setUp();
    cluster.merge('nodes', NODE, {
      metadata: { annotations: { [CHECKPOINT]: text } },
      spec: { unschedulable: true },
    });
    cluster.addDeployment('web', [NODE]);
    expect(await takeSteps(client, { waitForReplacements: true })).toMatchObject([{ done: true }]);
  });
});

describe('the result of a step', () => {
  it.each([
    ['evict', 'pods'],
    ['list', 'pods'],
    ['patch', 'nodes'],
    ['get', 'deployments'],
    ['patch', 'pods'],
    ['list', 'nodes'],
  ])('names a missing right to %s %s, however short the step', async (verb, plural) => {
    const { cluster, client } = setUp((request) =>
      request.verb === verb && request.plural === plural ? { error: forbidden(request) } : undefined,
    );
    cluster.startMs = Infinity;
    cluster.addDeployment('web', [NODE]);
    const { error, message } = await settle(
      drainStep(client, NODE, { forMs: 2000, surge: verb === 'patch' }),
    );
    expect(error).toMatchObject({ reason: 'failed', cause: { code: 403 } });
    expect(message).toContain(`cannot ${verb} resource "${plural}"`);
  });

  it('is done without the right to read Jobs, if the caller asks for no checks', async () => {
    const { cluster, client } = setUp((request) =>
      request.plural === 'jobs' ? { error: forbidden(request) } : undefined,
    );
    const owner = { apiVersion: 'batch/v1', kind: 'Job', name: 'batch', uid: 'batch', controller: true };
    cluster.addPod('batch-0', { ownerReferences: [owner], spec: { restartPolicy: 'Never' } });
    expect((await settle(drainStep(client, NODE, AS_KUBECTL))).done).toBe(true);
  });

  it('has a warning, and no error, while the server is down', async () => {
    const { client } = setUp(() => ({ error: unavailable() }));
    const step = await settle(drainStep(client, NODE));
    expect(step).toMatchObject({
      done: false,
      report: { warnings: [expect.stringContaining('the server is restarting')] },
    });
    expect(step).not.toHaveProperty('error');
  });

  it('holds a refusal, with nothing written', async () => {
    const { cluster, client, count } = setUp();
    cluster.addPod('pet');
    expect(await settle(drainStep(client, NODE))).toMatchObject({
      error: { reason: 'refused' },
      report: { pods: [{ refusals: ['unmanaged'] }] },
    });
    expect(count('patch', 'nodes')).toBe(0);
  });

  it('comes with surged pods put back, even if the step failed before it reached them', async () => {
    let isDenied = false;
    const { cluster, client } = setUp((request) =>
      isDenied && request.plural === 'nodes' ? { error: forbidden(request) } : undefined,
    );
    cluster.startMs = Infinity;
    cluster.addDeployment('web', [NODE]);
    await settle(drainStep(client, NODE, { surge: true }));
    expect(cluster.podsHere().map(isOut)).toEqual([true]);
    isDenied = true;
    expect((await settle(drainStep(client, NODE, { surge: true }))).error.reason).toBe('failed');
    expect(cluster.podsHere().map(isOut)).toEqual([false]);
  });

  it.each([0, -1, NaN, '5'])('is a rejection for forMs %j', async (forMs) => {
    await expect(drainStep(setUp().client, NODE, { forMs })).rejects.toThrow('forMs');
  });
});
