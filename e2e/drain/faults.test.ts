import { Nodes, Pods } from '@keelson/core';
import { drainNode, drainStep } from '@keelson/drain';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { evictionsThrough, failureOf, LINGERS, statesOf, useStages, writesThrough } from './stage.ts';

const { env, createStage } = useStages({ controllerManager: false, scheduler: false });

describe.concurrent('a drain under faults', () => {
  it('keeps its timeout while the server answers Retry-After', async (context) => {
    const stage = await createStage();
    await stage.addPod('app');
    const proxy = await proxyFor(env, context);
    // Far beyond the test's own limit, so that waiting it out could not pass.
    proxy.fail(
      { path: '/eviction' },
      { status: 429, body: 'Too many requests', headers: { 'retry-after': 1000 } },
    );
    const error = await failureOf(stage.drain({ via: proxy.client, timeoutMs: 2000 }).done);
    context.expect(error.reason).toBe('timeout');
    context.expect(evictionsThrough(proxy).length).toBeLessThanOrEqual(1);
  });

  it('keeps its timeout when the connection freezes, or a filter hangs', async (context) => {
    const stage = await createStage();
    await stage.addPod('app');
    const proxy = await proxyFor(env, context);
    proxy.freeze();
    for (const options of [{ via: proxy.client }, { filters: [() => new Promise(() => {})] }]) {
      context
        .expect((await failureOf(stage.drain({ ...options, timeoutMs: 500 }).done)).reason)
        .toBe('timeout');
    }
  });

  it('ends well after lost replies, server errors and an expired watch', async (context) => {
    const stage = await createStage();
    await Promise.all([stage.addPod('lost'), stage.addPod('failing')]);
    const proxy = await proxyFor(env, context);
    const faults = [
      proxy.loseReply({ method: 'PATCH', times: 1 }),
      proxy.loseReply({ path: '/lost/eviction', times: 1 }),
      proxy.fail({ path: '/failing/eviction', times: 2 }, { status: 503 }),
      proxy.failWatch({ path: '/pods', times: 1 }, { status: 410 }),
    ];
    context
      .expect(statesOf(await stage.drain({ via: proxy.client }).done))
      .toEqual({ lost: 'evicted', failing: 'evicted' });
    context.expect(faults.map(({ hits }) => hits)).toEqual([1, 1, 2, 1]);
  });

  const gateway404 = { status: 404, body: '<html>default backend - 404</html>' };
  const aboutPod = (status, kind, message) => ({
    status,
    body: { kind: 'Status', message, details: { kind, name: 'app' } },
  });
  it.for([
    ["a gateway's 404 on the node's GET", {}, [[{ method: 'GET', path: /\/nodes\/./ }, gateway404]]],
    ["a gateway's 404 on the node's PATCH", {}, [[{ method: 'PATCH' }, gateway404]]],
    [
      "a 503, and a gateway's 404 on the next read",
      {},
      [
        [{ path: '/eviction' }, { status: 503 }],
        [{ method: 'GET', path: /\/pods\/app$/ }, gateway404],
      ],
    ],
    [
      'a 404 on the DELETE',
      { deleteAfterMs: 0 },
      [[{ method: 'DELETE' }, aboutPod(404, 'pods', 'not found')]],
    ],
    ['a 409 on the DELETE', { deleteAfterMs: 0 }, [[{ method: 'DELETE' }, aboutPod(409, 'Pod', 'denied')]]],
    [
      'a 409 on the eviction',
      {},
      [[{ path: '/eviction' }, aboutPod(409, 'Pod', 'the ResourceVersion does not match')]],
    ],
  ])('empties the node in spite of %s', async ([, options, replies], context) => {
    const stage = await createStage();
    await stage.addPod('app');
    const proxy = await proxyFor(env, context);
    const faults = replies.map(([match, reply]) => proxy.fail({ ...match, times: 2 }, reply));
    const report = await stage.drain({ via: proxy.client, ...options }).done;
    context.expect([report.nodeDeleted, await stage.getPod('app')]).toEqual([false, undefined]);
    context.expect(faults.map(({ hits }) => hits)).toEqual(faults.map(() => 2));
  });

  it('spares a pod on a new node of the same name, which its watch has not shown', async (context) => {
    const stage = await createStage();
    await stage.addPod('app', { annotations: LINGERS });
    const proxy = await proxyFor(env, context);
    const nodeWatch = proxy.hold({ path: '/nodes', watch: true });
    const drain = stage.drain({ via: proxy.client });
    await Promise.all([drain.reaches('app', 'terminating'), nodeWatch.arrived]);
    await env.client.delete(Nodes, { name: stage.node });
    await stage.addNode('a');
    await stage.addPod('newcomer');
    context.expect((await drain.done).nodeDeleted).toBe(true);
    context.expect(evictionsThrough(proxy)).toHaveLength(1);
  });

  it('does not mark a new node of the same name as Drained', async (context) => {
    const stage = await createStage();
    await stage.addPod('app', { annotations: LINGERS });
    const proxy = await proxyFor(env, context);
    const drain = stage.drain({ via: proxy.client, conditions: true });
    await drain.reaches('app', 'terminating');
    const write = proxy.hold({ method: 'PATCH', path: '/status' });
    await stage.removePod('app');
    await write.arrived;
    await env.client.delete(Nodes, { name: stage.node });
    await stage.addNode('a');
    write.release();
    const { nodeDeleted } = await drain.done;
    const { conditions } = (await stage.getNode()).status;
    context.expect(conditions.filter(({ type }) => type.startsWith('Drain'))).toEqual([]);
    context.expect(nodeDeleted).toBe(true);
  });

  it('does not claim a pod that someone else removed after a failed read', async (context) => {
    const stage = await createStage();
    await stage.addPod('app');
    const proxy = await proxyFor(env, context);
    proxy.fail({ path: '/eviction' }, { status: 503 });
    proxy.loseReply({ method: 'GET', path: /\/pods\/app$/ });
    const get = (resource, key, options) => proxy.client.get(resource, key, { ...options, maxRetries: 0 });
    const drain = stage.drain({ via: { ...proxy.client, get } });
    await until(() => drain.events.filter(({ pod }) => pod?.state === 'blocked').length > 1);
    await stage.removePod('app');
    context.expect(statesOf(await drain.done)).toEqual({ app: 'gone' });
  });

  it('does not let a slow list undo what the watch has shown since', async ({ expect }) => {
    const stage = await createStage();
    let [lists, hasShownEnd] = [0, false];
    async function* watch(...call) {
      for await (const event of env.client.watch(...call)) {
        yield event;
        hasShownEnd ||= event.object?.status?.phase === 'Succeeded';
      }
    }
    const list = async (resource, options) => {
      if (resource !== Pods || ++lists !== 2) return env.client.list(resource, options);
      await stage.addPod('job', { labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } });
      const stale = await env.client.list(resource, options);
      await stage.setPodStatus('job', { phase: 'Succeeded' });
      await until(() => hasShownEnd);
      return stale;
    };
    const report = await stage.drain({ via: { ...env.client, list, watch }, timeoutMs: 30_000 }).done;
    expect(statesOf(report)).toEqual({ job: 'completed' });
  });

  it('tries again after a webhook says no, whatever its status', async (context) => {
    const stage = await createStage();
    await stage.addPod('app');
    const proxy = await proxyFor(env, context);
    for (const status of [400, 404]) {
      proxy.fail(
        { path: '/eviction', times: 1 },
        { status, message: 'admission webhook "x" denied the request: \u001b[2J' },
      );
    }
    const drain = stage.drain({ via: proxy.client });
    context.expect(statesOf(await drain.done)).toEqual({ app: 'evicted' });
    context
      .expect(drain.events.find(({ pod }) => pod?.state === 'blocked').pod.message)
      .toContain('request: \\u001b[2J');
  });

  it('lets an eviction finish that is under way at an abort, and reports it', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('app', { annotations: LINGERS });
    const stop = new AbortController();
    let wasCutOff;
    const evict = async (key, options) => {
      await env.client.evict(key, { ...options, signal: undefined });
      stop.abort('enough');
      wasCutOff = options.signal.aborted;
    };
    const drain = stage.drain({ via: { ...env.client, evict }, signal: stop.signal });
    await expect(drain.done).rejects.toBe('enough');
    expect(wasCutOff).toBe(false);
    expect(statesOf(drain.events.at(-1).report)).toEqual({ app: 'terminating' });
  });

  it.for([
    ['cordon', 'unschedulable', {}],
    ['condition', 'DrainInProgress', { conditions: true }],
    ['load balancer label', 'left-load-balancers-at', { leaveLoadBalancers: { delayMs: 0 } }],
  ])('rolls back a %s that is under way at an abort', async ([what, marker, extra], { expect }) => {
    const stage = await createStage();
    // Undoing a cordon of its own would raise the node's version, and so turn the late write down.
    if (what !== 'cordon') await stage.cordonByHand();
    const stop = new AbortController();
    let landLate;
    const patch = (resource, key, change, options) => {
      const send = () => env.client.patch(resource, key, change, { ...options, signal: undefined });
      if (JSON.stringify(change).includes(marker)) stop.abort('enough');
      if (!options.signal.aborted) return send();
      // Hanging up does not call a request back.
      landLate = send;
      return Promise.reject(options.signal.reason);
    };
    const drain = stage.drain({
      via: { ...env.client, patch },
      signal: stop.signal,
      rollback: true,
      ...extra,
    });
    await expect(drain.done).rejects.toBe('enough');
    await landLate?.();
    const { metadata, spec, status } = await stage.getNode();
    expect(drain.events.at(-1).report.rolledBack).toBe(true);
    expect([metadata.annotations, spec.unschedulable]).toEqual([
      undefined,
      what === 'cordon' ? undefined : true,
    ]);
    expect(status.conditions.filter(({ type }) => type.startsWith('Drain'))).toEqual([]);
  });

  it('bounds the evictions in flight', async (context) => {
    const stage = await createStage();
    await Promise.all(Array.from({ length: 12 }, (_, index) => stage.addPod(`app-${index}`)));
    let [inFlight, most] = [0, 0];
    const evict = (...call) => {
      most = Math.max(most, ++inFlight);
      return env.client.evict(...call).finally(() => inFlight--);
    };
    await stage.drain({ via: { ...env.client, evict }, concurrency: 3 }).done;
    context.expect(most).toBe(3);
  });

  it.for([
    ['create', 'pods/eviction', ['get', 'list', 'watch']],
    ['watch', 'pods', ['get', 'list', 'create']],
  ])(
    'names a missing right to %s %s in the result of a step',
    async ([verb, resource, verbs], { expect }) => {
      const stage = await createStage();
      await stage.addPod('app', { annotations: LINGERS });
      const rules = [
        { apiGroups: [''], resources: ['nodes'], verbs: ['*'] },
        { apiGroups: [''], resources: ['pods', 'pods/eviction'], verbs },
      ];
      const { client } = await env.createUser({ rules });
      const error = await until(
        async () => (await drainStep(client, stage.node, { force: true, forMs: 1000 })).error,
      );
      expect(error).toMatchObject({ reason: 'failed', cause: { code: 403 } });
      expect(error.message).toContain(`cannot ${String(verb)} resource "${String(resource)}"`);
    },
  );

  it('goes on when onProgress throws, and says so', async ({ expect }) => {
    const stage = await createStage();
    await stage.addPod('app');
    const onProgress = () => {
      throw new Error('bad display');
    };
    expect(await stage.drain({ onProgress }).done).toMatchObject({
      drained: true,
      warnings: ['onProgress threw: bad display'],
    });
  });

  it.for([
    ['', {}, 'is not a valid node name'],
    ['a,spec.nodeName!=b', {}, 'is not a valid node name'],
    ['a', { force: 'false' }, 'force must be true or false'],
    ['a', { timeoutMs: -1 }, 'timeoutMs'],
    ['a', { deleteAfterMs: NaN }, 'deleteAfterMs'],
    ['a', { concurrency: 0 }, 'concurrency'],
    ['a', { gracePeriodSeconds: 0.5 }, 'gracePeriodSeconds'],
    ['a', { unreachable: 'ignore' }, 'unreachable must be'],
    ['a', { surge: { maxPerWorkload: 0 } }, 'surge.maxPerWorkload'],
    ['a', { surge: { when: 'sometimes' } }, 'surge.when must be'],
    ['a', { surge: { otherwise: 'skip' } }, 'surge.otherwise must be'],
    ['a', { deleteEmptyDirData: 'true' }, 'deleteEmptyDirData must be'],
    ['a', { leaveLoadBalancers: true }, 'leaveLoadBalancers.delayMs'],
    ['a', { filters: ['skip'] }, 'filters must be'],
    ['a', { self: { name: 'me' } }, 'self needs'],
  ])('refuses node %j with %j before any request', async ([node, options, message], context) => {
    const proxy = await proxyFor(env, context);
    await context.expect(drainNode(proxy.client, node, options)).rejects.toThrow(message);
    context.expect(proxy.requests).toEqual([]);
  });

  it('writes nothing for a signal that is already aborted', async (context) => {
    const stage = await createStage();
    const proxy = await proxyFor(env, context);
    await context
      .expect(drainNode(proxy.client, stage.node, { signal: AbortSignal.abort('no'), rollback: true }))
      .rejects.toBe('no');
    context.expect(writesThrough(proxy)).toEqual([]);
  });
});

it('finishes across an API server restart', async () => {
  const stage = await createStage();
  await stage.addPod('first', { annotations: LINGERS });
  await stage.addPod('second', { labels: { last: 'true' } });
  const rules = [
    {
      spec: {
        drain: { behavior: 'Drain', order: 1 },
        pods: [{ selector: { matchLabels: { last: 'true' } } }],
      },
    },
  ];
  const drain = stage.drain({ rules });
  await drain.reaches('first', 'terminating');
  await env.restartApiServer({
    whileDown: () => until(() => drain.events.some(({ type }) => type === 'retrying')),
  });
  await stage.removePod('first');
  expect(statesOf(await drain.done)).toEqual({ first: 'evicted', second: 'evicted' });
});
