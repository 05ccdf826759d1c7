import { Pods } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { Watches } from '../src/live/watches.ts';
import { DrainHelper, drainNode } from '../src/index.ts';
import { runDrain } from '../src/node/run-drain.ts';
import { isReady, NODE } from './cluster.ts';
import { settle } from './fake-time.ts';
import { setUp, statesOf } from './fixtures.ts';
import { forbidden, unavailable } from './scripted-client.ts';
import { conflict } from './store.ts';

const failureOf = (promise) => settle(promise.catch((error) => error));

describe('a budget', () => {
  it('that never opens gets fewer and fewer evictions, and one unchanging message', async () => {
    const { cluster, client, count } = setUp();
    cluster.addDeployment('web', Array(5).fill(NODE), { budget: { minAvailable: 5 } });
    const events = [];
    const error = await failureOf(
      drainNode(client, NODE, {
        surge: false,
        timeoutMs: 600_000,
        onProgress: (event) => events.push(event),
      }),
    );
    expect(error.message).toContain('and 2 more: blocked by budget shop/web: Cannot evict pod');
    expect(count('evict')).toBeLessThanOrEqual(5 + 25);
    expect(events.filter(({ type }) => type === 'pod')).toHaveLength(5);
    // Some operators act only on a real eviction, so every pod must get its share.
    const retried = client.served.filter(({ verb }) => verb === 'evict').slice(-10);
    expect(new Set(retried.map(({ name }) => name)).size).toBe(5);
  });

  it('is the only cause of a timeout, once an earlier fault has passed', async () => {
    let faults = 6;
    const { cluster, client } = setUp(() => (faults-- > 0 ? { error: unavailable() } : undefined));
    cluster.addDeployment('web', [NODE], { budget: { minAvailable: 1 } });
    const error = await failureOf(drainNode(client, NODE, { surge: false, timeoutMs: 60_000 }));
    expect([error.reason, error.cause]).toEqual(['timeout', undefined]);
    expect(error.message).not.toContain('fault');
  });

  it('that 30 drains share gets about one eviction a pod, over watches that do not multiply', async () => {
    const { cluster, client, count } = setUp();
    const names = Array.from({ length: 30 }, (_, index) => `node-${index}`);
    for (const name of names) cluster.addNode(name);
    cluster.addDeployment('web', names, { budget: { minAvailable: 29 } });
    const stop = new AbortController();
    const watches = new Watches(client, { signal: stop.signal, fleet: true });
    await settle(watches.share(Pods, stop.signal));
    await settle(Promise.all(names.map((name) => runDrain(client, name, {}, { watches }))));
    stop.abort();
    expect(count('evict')).toBeLessThanOrEqual(33);
    expect(client.served.filter(({ verb }) => verb === 'watch')).toHaveLength(3);
  });

  it('that allows several disruptions does not hand out those of evictions in flight again', async () => {
    let sent = 0;
    const { cluster, client, count } = setUp(({ verb }) =>
      verb === 'evict' ? { requestMs: 5 + (sent++ % 6) * 5 } : undefined,
    );
    cluster.addDeployment('web', Array(30).fill(NODE), { budget: { minAvailable: 24 } });
    const stop = new AbortController();
    await settle(
      runDrain(client, NODE, {}, { watches: new Watches(client, { signal: stop.signal, fleet: true }) }),
    );
    stop.abort();
    expect(count('evict')).toBeLessThanOrEqual(33);
  });
});

describe('time', () => {
  it('ends the protection of a do-not-disrupt duration while the drain waits', async () => {
    const { cluster, client, elapsedMs } = setUp();
    cluster.addPod('batch', { annotations: { 'karpenter.sh/do-not-disrupt': '5m' } });
    const report = await settle(drainNode(client, NODE, { force: true }));
    expect([statesOf(report), Math.floor(elapsedMs() / 1000)]).toEqual([{ batch: 'evicted' }, 300]);
  });

  it.each([{ surge: true }, { surge: false, waitForReplacements: true }])(
    'must pass for minReadySeconds, with %j',
    async (options) => {
      const { cluster, client, elapsedMs } = setUp();
      cluster.addDeployment('web', [NODE], { minReadySeconds: 8 });
      await settle(drainNode(client, NODE, options));
      expect(Math.floor(elapsedMs() / 1000)).toBe(8);
    },
  );

  it('turns a 403 into a failure after 5 s', async () => {
    const { cluster, client, elapsedMs } = setUp((request) =>
      request.verb === 'evict' ? { error: forbidden(request) } : undefined,
    );
    cluster.addDeployment('web', [NODE]);
    expect(await failureOf(drainNode(client, NODE))).toMatchObject({
      reason: 'failed',
      cause: { code: 403 },
    });
    expect(elapsedMs()).toBeGreaterThanOrEqual(5000);
  });

  it('ends a pass of DrainHelper after 10 s, which counts the rest as failed', async () => {
    let evictions = 0;
    const { cluster, client, elapsedMs } = setUp(({ verb }) =>
      verb === 'evict' && ++evictions ? { requestMs: 60_000 } : undefined,
    );
    cluster.addDeployment('web', [NODE, NODE]);
    const helper = new DrainHelper({ client, concurrency: 1 });
    const { podsFailedEviction } = await settle(
      helper.evictPods(await settle(helper.getPodsForEviction(NODE))),
    );
    expect([...podsFailedEviction].map(([why, pods]) => [why, pods.length])).toEqual([
      ['the pass ran out of time; the next one will try again', 2],
    ]);
    expect([evictions, Math.floor(elapsedMs() / 1000)]).toEqual([1, 11]);
  });
});

describe('a wrong reply', () => {
  it('that accepts an eviction does not end the drain of an abandoned node', async () => {
    let lies = 2;
    const { cluster, client } = setUp(({ verb }) => ({ isSwallowed: verb === 'evict' && lies-- > 0 }));
    cluster.merge('nodes', NODE, { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } });
    cluster.addDeployment('web', [NODE]);
    await settle(drainNode(client, NODE, { unreachable: 'abandon' }));
    expect(cluster.podsHere().filter(isReady)).toEqual([]);
  });

  it('about a resourceVersion does not complete a pass of DrainHelper', async () => {
    const error = conflict(
      'Pod',
      'the ResourceVersion in the precondition (7) does not match the ResourceVersion in record (8)',
    );
    const { cluster, client } = setUp(({ verb }) => (verb === 'evict' ? { error } : undefined));
    cluster.addDeployment('web', [NODE]);
    const helper = new DrainHelper({ client });
    expect(
      (await settle(helper.evictPods(await settle(helper.getPodsForEviction(NODE))))).drainCompleted(),
    ).toBe(false);
  });
});

describe('surge', () => {
  const surged = (report) => report.pods.map((pod) => pod.surged || pod.noSurge.code);

  it('does not list a large Deployment again for each pod', async () => {
    const { cluster, client } = setUp();
    cluster.addDeployment('web', [...Array(20).fill(NODE), ...Array(180).fill('spare')]);
    await settle(drainNode(client, NODE, { surge: true }));
    const lists = client.served.filter(
      ({ verb, plural, fieldSelector }) => verb === 'list' && plural === 'pods' && !fieldSelector,
    );
    // To find a pod that stays, to record the first surge, and to start the watch.
    expect(lists).toHaveLength(3);
  });

  it.each([
    [1, 1],
    ['30%', 2],
    ['25%', 3],
  ])('with maxSurge %j runs %i extra pods, of the 3 that the caller allows', async (maxSurge, extra) => {
    const { cluster, client } = setUp();
    cluster.addDeployment('web', Array(4).fill(NODE), { strategy: { rollingUpdate: { maxSurge } } });
    let most = 0;
    cluster.listeners.add(() => {
      most = Math.max(most, cluster.all('pods').filter(({ metadata }) => !metadata.deletionTimestamp).length);
    });
    await settle(drainNode(client, NODE, { surge: { when: 'always', maxPerWorkload: 3 } }));
    expect(most).toBe(4 + extra);
  });

  it('becomes needed when the last sibling elsewhere fails before the pod is evicted', async () => {
    let isHeld = true;
    const { cluster, client } = setUp(({ verb }) =>
      verb === 'evict' && isHeld ? { error: unavailable() } : undefined,
    );
    cluster.addDeployment('web', [NODE, 'spare']);
    cluster.after(2000, () => cluster.merge('pods', 'web-1', { status: { conditions: [] } }));
    cluster.after(3000, () => (isHeld = false));
    expect(surged(await settle(drainNode(client, NODE, { surge: { when: 'needed' } })))).toEqual([true]);
  });

  it('follows a function, and fails on one that gives no boolean', async () => {
    const { cluster, client } = setUp();
    for (const name of ['api', 'web']) cluster.addDeployment(name, [NODE]);
    const error = await failureOf(drainNode(client, NODE, { surge: { when: async () => 'no' } }));
    expect(error.message).toContain('surge.when must return true or false');
    const when = (pod) => pod.metadata.labels.app === 'web';
    expect(surged(await settle(drainNode(client, NODE, { surge: { when } })))).toEqual(['not-needed', true]);
  });

  it('with lasting downtime allowed goes on after readyTimeoutMs, and says so', async () => {
    const { cluster, client, elapsedMs } = setUp();
    cluster.startMs = Infinity;
    cluster.addDeployment('web', [NODE]);
    const report = await settle(drainNode(client, NODE, { allowDowntime: 'lasting' }));
    expect([surged(report), Math.floor(elapsedMs() / 1000)]).toEqual([['replacement-not-ready'], 300]);
    expect(report.warnings).toEqual([expect.stringContaining('no surge for shop/web-0')]);
  });
});
