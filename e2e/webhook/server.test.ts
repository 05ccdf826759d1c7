import { once } from 'node:events';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { ConfigMaps, CustomResourceDefinitions, keyOf } from '@keelson/core';
import { installCrd } from '@keelson/crd';
import { Manager } from '@keelson/runtime';
import { describe, it } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { startInSmallHeap } from './small-heap.ts';
import { converters, createStage } from './stage.ts';

const env = useTestEnv();

describe.concurrent('the server', () => {
  it('refuses junk and large bodies, and goes on serving', async (context) => {
    const { expect } = context;
    const { start, create, unlucky, configuration, Databases, lines, namespace, here } = await createStage(
      env,
      context,
    );
    const { server } = await start((server) => {
      unlucky(server);
      server.validate(ConfigMaps, () => [], here);
    });
    const { url, caBundle } = (await configuration()).webhooks[0].clientConfig;
    async function send(body, { method = 'POST', path = new URL(url).pathname, headers, ends = true } = {}) {
      const sent = request({
        host: '127.0.0.1',
        port: server.port,
        ca: atob(caBundle),
        agent: false,
        method,
        path,
        headers,
      });
      sent.on('error', () => {})[ends ? 'end' : 'write'](body);
      const [response] = await once(sent, 'response');
      return `${response.statusCode} ${await text(response)}`;
    }
    const review = (fields) =>
      JSON.stringify({
        apiVersion: 'admission.k8s.io/v1',
        kind: 'AdmissionReview',
        request: { uid: 'a', operation: 'CREATE', ...fields },
      });
    const object = { apiVersion: Databases.apiVersion, kind: 'Database', spec: {} };
    expect(await send(review({ object }))).toMatch(/^200 .*"allowed":true/);
    for (const junk of [
      '',
      'hunter2',
      'null',
      '[]',
      '{}',
      review({}),
      review({ object, uid: 1 }),
      review({ object: { kind: 'Pod' } }),
    ]) {
      expect(await send(junk)).toBe('400 The body is not a valid AdmissionReview for this webhook.\n');
    }
    const deep = review({ object }).replace(
      '"spec":{}',
      `"spec":${'['.repeat(100_000)}${']'.repeat(100_000)}`,
    );
    expect(await send(deep)).toMatch(/^200 .*"allowed":false.*levels deep/);
    expect(await send('', { method: 'GET' })).toMatch(/^405/);
    expect(await send('{}', { path: '/other' })).toMatch(/^404/);
    expect(await send('{', { headers: { 'content-length': 2 ** 30 }, ends: false })).toMatch(/^413/);
    expect(await send(Buffer.alloc(16 * 2 ** 20 + 1), { ends: false })).toMatch(/^413/);
    expect(lines.join()).not.toContain('hunter2');

    await expect(create({ replicas: 13 })).rejects.toThrow('unlucky');
    const largest = {
      metadata: { namespace, name: 'large' },
      data: { text: '<'.repeat(400_000), more: 'a'.repeat(600_000) },
    };
    const key = keyOf(await env.client.create(ConfigMaps, largest));
    await env.client.patch(ConfigMaps, key, { type: 'merge', body: { data: { a: 'b' } } });
  });

  it('lets a running handler finish when it stops, but does not wait for a stuck one', async (context) => {
    const { expect } = context;
    const { start, create, Databases } = await createStage(env, context);
    const entered = new Map();
    const { server, stop } = await start((server) =>
      server.validate(Databases, ({ spec }) => new Promise((resolve) => entered.set(spec.tier, resolve)), {
        timeoutMs: 29_000,
      }),
    );
    const [quick, stuck] = ['quick', 'stuck'].map((tier) => create({ tier }).catch((error) => error));
    await until(() => entered.size === 2);
    const stopped = stop();
    await until(() => server.port === undefined);
    entered.get('quick')();
    await stopped;
    expect(await quick).toMatchObject({ spec: { tier: 'quick' } });
    expect((await stuck).message).toContain('The webhook server is stopping');
    expect(server.isReady).toBe(false);
    await expect(server.ready()).rejects.toThrow('has stopped');
  });

  it('loses no request when it stops after leaving its balancer', async (context) => {
    const { start, create, unlucky, replicas } = await createStage(env, context);
    const failures = [];
    let [sent, isDone] = [0, false];
    let current = await start(unlucky);
    const writers = Array.from({ length: 16 }, async () => {
      for (; !isDone; sent++)
        await create({}, { dryRun: true }).catch((error) => failures.push(error.message));
    });
    for (let round = 0; round < 3; round++) {
      const leaving = current;
      current = await start(unlucky);
      replicas.delete(leaving.server);
      const before = sent;
      await until(() => sent > before + 50);
      await leaving.stop();
    }
    isDone = true;
    await Promise.all(writers);
    context.expect(failures).toEqual([]);
  });

  it('has a request sent again that crosses the end of an idle connection', async (context) => {
    const { start, create, unlucky, balancer } = await createStage(env, context);
    const leaving = await start(unlucky);
    await create();
    await start(unlucky);
    const [connection] = balancer.clients;
    connection.pause();
    const crossing = create({ replicas: 13 }).catch(String);
    await until(() => connection.readableLength > 0);
    await leaving.stop();
    context.expect(await crossing).toContain('unlucky');
  });

  it('answers dense reviews and a long list within a heap of 256 MB', async (context) => {
    const { expect } = context;
    const send = await startInSmallHeap(env, context);
    const thing = (length) => ({
      apiVersion: 'heap.test/v1',
      kind: 'Thing',
      metadata: {},
      spec: { list: Array(length).fill({}) },
    });
    const admit = (length) =>
      send('/mutate.things.v1.heap.test', {
        apiVersion: 'admission.k8s.io/v1',
        kind: 'AdmissionReview',
        request: { uid: 'a', operation: 'CREATE', object: thing(length) },
      });
    const convert = (objects) =>
      send('/convert', {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'ConversionReview',
        request: { uid: 'a', desiredAPIVersion: 'heap.test/v2', objects },
      });
    const refused = { allowed: false, status: { message: expect.stringContaining('the limit is 400000') } };
    expect(await Promise.all([1e6, 1e6, 1e6, 399_000, 399_000, 399_000].map(admit))).toMatchObject([
      ...Array(3).fill(refused),
      ...Array(3).fill({ allowed: true }),
    ]);
    expect((await convert([thing(399_000), ...Array(1000).fill(thing(10))])).convertedObjects).toHaveLength(
      1001,
    );
  });

  it('listens on loopback only, if that is where it is reached', async (context) => {
    const { start, unlucky } = await createStage(env, context);
    const { server } = await start(unlucky, { host: undefined });
    const sockets = process.report.getReport().libuv.filter(({ type }) => type === 'tcp');
    const addresses = sockets.flatMap(({ localEndpoint }) =>
      localEndpoint?.port === server.port ? localEndpoint.ip4 : [],
    );
    context.expect(new Set(addresses)).toEqual(new Set(['127.0.0.1']));
  });

  it("serves on a manager's standby, and counts in its probes and metrics", async (context) => {
    const { expect } = context;
    const { build, create, unlucky, namespace, Databases, crdKey, reachedAt } = await createStage(
      env,
      context,
    );
    const controller = new AbortController();
    const listen = { host: '127.0.0.1', port: 0 };
    const [leader, standby] = [1, 2].map(
      () =>
        new Manager({
          client: env.client,
          leaderElection: { namespace, name: 'lock' },
          health: listen,
          metrics: listen,
        }),
    );
    const runs = [leader.run(controller)];
    context.onTestFinished(async () => {
      controller.abort();
      await Promise.all(runs);
    });
    await until(() => leader.isLeader);
    await env.client.delete(CustomResourceDefinitions, crdKey);
    await until(() => env.client.get(CustomResourceDefinitions, crdKey).then(() => false, Boolean));

    const webhooks = build(unlucky);
    webhooks.convert(Databases, converters);
    webhooks.setupWithManager(standby);
    runs.push(standby.run(controller));
    const readyz = async () => (await fetch(`${await until(() => standby.urls.health)}/readyz`)).status;
    await expect
      .poll(() => webhooks.ready({ timeoutMs: 1 }).catch(String))
      .toMatch(/Waiting for CustomResourceDefinition/);
    expect(await readyz()).toBe(503);
    await installCrd(env.client, Databases, { conversion: reachedAt });
    await webhooks.ready();
    expect(await readyz()).toBe(200);

    await expect(create({ replicas: 13 })).rejects.toThrow('unlucky');
    expect(standby.isLeader).toBe(false);
    const metrics = await (await fetch(`${standby.urls.metrics}/metrics`)).text();
    expect(metrics).toMatch(
      /^keelson_webhook_requests_total{webhook="validate.databases.*",result="denied"} 1$/m,
    );
    expect(metrics).toMatch(/^keelson_webhook_duration_seconds_bucket{webhook="validate.*",le="\+Inf"} 1$/m);
    expect(metrics).toMatch(/^keelson_webhook_certificate_expiry_timestamp_seconds \d{10}$/m);
  });
});

it.concurrent.for([
  ["logs to its manager's logger", { logger: undefined }, [true, false]],
  ["prefers its own logger to its manager's", {}, [false, true]],
])('a server %s', async ([, options, expected], context) => {
  const { build, create, Databases, lines } = await createStage(env, context);
  const managers = [];
  const log = (fields, message) => managers.push(`${message} ${JSON.stringify(fields)}`);
  const manager = new Manager({
    client: env.client,
    logger: { debug: log, info: log, warn: log, error: log },
  });
  const webhooks = build((server) => server.validate(Databases, () => JSON.parse('{')), options);
  webhooks.setupWithManager(manager);
  const stop = new AbortController();
  const running = manager.run(stop);
  context.onTestFinished(() => (stop.abort(), running));
  await webhooks.ready();
  await context.expect(create()).rejects.toThrow('The handler failed');
  for (const text of [/A webhook handler failed/, /certificate/])
    context.expect([managers, lines].map((logged) => text.test(logged.join()))).toEqual(expected);
});
