import { childrenOf } from '@keelson/apiclient';
import { ConfigMaps, getIfExists, keyOf, KubeError, Secrets, Services, sleep } from '@keelson/core';
import { EventRecorder, mutateStatus, TerminalError } from '@keelson/runtime';
import { exploreFaults } from '@keelson/testenv';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';
import { managing, registrar } from './outside-system.ts';

// These tests mostly wait.
vi.setConfig({ maxConcurrency: 12, testTimeout: 300_000 });
const env = useTestEnv({ crds: [buildCrd()] });
let withoutServices;
beforeAll(async () => {
  // The first create of a new kind is slow.
  await env.client.create(Widgets, { metadata: { namespace: 'default', name: 'first' } });
  withoutServices = await env.createUser({
    rules: [
      { apiGroups: ['example.com'], resources: ['*'], verbs: ['*'] },
      { apiGroups: [''], resources: ['configmaps'], verbs: ['*'] },
      { apiGroups: [''], resources: ['services'], verbs: ['get'] },
    ],
  });
});

const metadata = { name: 'a' };
const service = (port = 99_999) => ({ metadata, spec: { ports: [{ port }] } });
const create = ({ client, namespace }) =>
  client.create(Widgets, { metadata: { namespace, name: 'shop' }, spec: {} });

async function createAndDelete(context) {
  const widget = await create(context);
  await context.settled();
  await context.client.delete(Widgets, keyOf(widget));
}
// On a busy machine, an operator that retries is quiet only once its backoff has grown long.
const QUICK = { quietMs: 150, patienceMs: 600, runTimeoutMs: 240_000, maxFailures: 1 };

/** Only the clean runs of an operator that applies a ConfigMap and then takes `step`. */
function explore(step, options = {}) {
  const start = managing(async (widget, { client, namespace }) => {
    const children = childrenOf(client, Widgets, widget, { fieldManager: 'widgets' });
    await children.apply(ConfigMaps, { metadata });
    await step({ client, children, widget, key: { namespace, ...metadata } });
  });
  return exploreFaults(env, { ...QUICK, start, scenario: create, faults: [], ...options });
}

const afterRefusal = (react) => (pass) =>
  pass.children.apply(Services, service()).catch((error) => react(pass, error));

describe.concurrent('a clean run', () => {
  it.for([
    ['retries', ({ children }) => children.apply(Services, service())],
    ['gives up', afterRefusal((_, error) => Promise.reject(new TerminalError(error.message)))],
    [
      'goes on to its other children, and retries',
      afterRefusal(async ({ children }, error) => {
        await children.apply(Secrets, { metadata });
        throw error;
      }),
    ],
  ])('fails if a write is invalid and the operator %s', async ([, step], { expect }) => {
    const { verdict, failures } = await explore(step);
    expect(verdict).toBe('failed');
    expect(failures).toMatchObject([{ fault: 'none' }]);
    expect(failures[0].message).toMatch(
      /patch services\/a: 422 .*spec.ports\[0\].port: Invalid value: 99999/,
    );
  });

  it('fails if the operator keeps retrying a forbidden write', async ({ expect }) => {
    const step = ({ children }) => children.apply(Services, service(80));
    const { failures } = await explore(step, { user: withoutServices });
    expect(failures[0].difference).toMatch(/patch services\/a: 403 .*cannot patch/);
  });

  it('names the refusal if the retries never pause', async ({ expect }) => {
    const step = async ({ children }) => {
      for (;;)
        await children.apply(Services, service()).catch((error) => error.code ?? Promise.reject(error));
    };
    const { failures } = await explore(step, { runTimeoutMs: 8000 });
    expect(failures[0].difference).toMatch(/did not go quiet.*services\/a: 422/s);
  });

  it('does not quote a refused Secret', async ({ expect }) => {
    const secret = { metadata, type: 'kubernetes.io/dockerconfigjson' };
    const report = await explore(({ children }) =>
      children.apply(Secrets, { ...secret, stringData: { '.dockerconfigjson': '§', 'hunter2!': 'a' } }),
    );
    expect(report.failures[0].difference).toMatch(/patch secrets\/a: 422 .*withheld/);
    expect(JSON.stringify(report)).not.toContain('invalid character');
  });

  it.for([
    [
      'reports it in the status',
      afterRefusal(async ({ client, widget }, error) => {
        await mutateStatus(client, Widgets, widget, (draft) => (draft.status.problem = error.reason));
        throw error;
      }),
    ],
    [
      'reports it in a Warning',
      afterRefusal(async ({ client, widget }, error) => {
        const recorder = new EventRecorder(client, { component: 'widgets' });
        recorder.record(widget, { type: 'Warning', reason: 'Refused', message: error.message });
        await recorder.close();
        throw error;
      }),
    ],
    ['writes something else instead', afterRefusal(({ children }) => children.apply(Secrets, { metadata }))],
  ])('passes, and lists the write, if the operator %s', async ([, step], { expect }) => {
    expect(await explore(step)).toMatchObject({
      verdict: 'passed',
      refused: [expect.stringContaining('patch services/a: 422')],
    });
  });

  it('passes if the scenario takes back what caused the refusal', async ({ expect }) => {
    async function scenario(context) {
      const widget = await create(context);
      await context.settled();
      await context.client.patch(Widgets, keyOf(widget), {
        type: 'merge',
        body: { spec: { isPrivate: true } },
      });
    }
    const step = ({ children, widget }) => widget.spec.isPrivate || children.apply(Services, service());
    const report = await explore(step, { scenario });
    expect(report).toMatchObject({ failures: [], verdict: 'passed', refused: [expect.any(String)] });
  });

  it('passes if an attempt was under way when the scenario took that back', async ({ expect }) => {
    const begun = new Set();
    async function step({ client, children, widget }) {
      begun.add(widget.metadata.uid);
      await until(async () => !(await getIfExists(client, Widgets, keyOf(widget))));
      await children.apply(Services, service());
    }
    async function scenario(context) {
      const widget = await create(context);
      await until(() => begun.has(widget.metadata.uid));
      await context.client.delete(Widgets, keyOf(widget));
    }
    const report = await explore(step, { scenario });
    expect(report).toMatchObject({ failures: [], verdict: 'passed', refused: [expect.any(String)] });
  });

  it('passes if the operator does without a forbidden write', async ({ expect }) => {
    const step = ({ children }) => children.apply(Services, service(80)).catch(() => {});
    expect(await explore(step, { user: withoutServices })).toMatchObject({ verdict: 'passed' });
  });

  it('passes if a guard stops a write', async ({ expect }) => {
    const body = [{ op: 'test', path: '/metadata/uid', value: 'another' }];
    const step = ({ client, key }) => client.patch(ConfigMaps, key, { type: 'json', body }).catch(() => {});
    expect(await explore(step)).toMatchObject({ verdict: 'passed' });
  });

  it.for([
    ['is put right', afterRefusal(({ children }) => children.apply(Services, service(80)))],
    ['finds the object gone', ({ client, key }) => client.delete(Secrets, key).catch(() => {})],
    [
      'finds the object there',
      ({ client, key }) => client.create(ConfigMaps, { metadata: key }).catch(() => {}),
    ],
  ])('passes, and lists nothing, if a write %s', async ([, step], { expect }) => {
    expect(await explore(step)).toMatchObject({ verdict: 'passed', refused: [] });
  });
});

describe.concurrent('a reconcile that throws', () => {
  const throwing = () => Promise.reject(new Error('A typo'));

  it.for([
    ['At the end', create],
    ['When the scenario deletes widgets/shop', createAndDelete],
  ])('after its first write fails the clean run: %s', async ([when, scenario], { expect }) => {
    const { verdict, failures } = await explore(throwing, { scenario });
    expect([verdict, failures[0].fault]).toEqual(['failed', 'none']);
    expect(failures[0].difference).toMatch(
      new RegExp(`^${when as string}.*shop by widgets keeps throwing: A typo`, 's'),
    );
  });

  it('passes if it is a TerminalError', async ({ expect }) => {
    const step = () => Promise.reject(new TerminalError('spec.size is missing'));
    expect(await explore(step)).toMatchObject({ verdict: 'passed' });
  });

  it('only after a fault fails, though the objects are right', async ({ expect }) => {
    const step = ({ client, key }) => client.create(Secrets, { metadata: key });
    const { failures } = await explore(step, { replay: { fault: 'crash', at: 'after create secrets/a' } });
    expect(failures[0].difference).toMatch(/keeps throwing: .*already exists/);
  });
});

describe.concurrent('a long pause between two writes', () => {
  // Longer than a clean run's silence.
  const PAUSE_MS = 800;
  const replay = { fault: 'crash', at: 'after create configmaps/a' };
  const firstWrite = async ({ client, namespace }) =>
    !(await getIfExists(client, ConfigMaps, { namespace, ...metadata })) &&
    client.create(ConfigMaps, { metadata: { namespace, ...metadata } });
  const secondWrite = ({ client, namespace }) =>
    client.create(Secrets, { metadata: { namespace, ...metadata } });
  async function bothWrites(context) {
    if (!(await firstWrite(context))) return;
    await sleep(PAUSE_MS);
    await secondWrite(context);
  }
  const waiting = new WeakSet();
  async function withRequeue(_widget, context) {
    if (waiting.delete(context)) await secondWrite(context);
    if (!(await firstWrite(context))) return {};
    waiting.add(context);
    return { requeueAfterMs: PAUSE_MS };
  }

  it.for([
    ['inside a reconcile', managing((_widget, context) => bothWrites(context)), QUICK.patienceMs],
    ['until a requeue', managing(withRequeue), 2 * PAUSE_MS],
    ['in a program without a manager', bothWrites, 2 * PAUSE_MS],
  ])('%s neither ends settled() nor hides a bug', async ([, start, patienceMs], { expect }) => {
    async function scenario(context) {
      await create(context);
      await context.settled();
      await context.client.get(Secrets, { namespace: context.namespace, ...metadata });
    }
    const { failures } = await exploreFaults(env, { ...QUICK, start, scenario, patienceMs, replay });
    expect(failures).toMatchObject([
      { ...replay, difference: expect.stringContaining('secrets/a: is missing') },
    ]);
  });
});

describe.concurrent('an operator of an outside system', () => {
  const exploreRegistrar = (flaw, options) =>
    exploreFaults(env, { ...QUICK, ...registrar(flaw), scenario: createAndDelete, ...options });
  const STATUS = expect.stringMatching(/^before \w+ widgets\/shop\/status$/);

  it.for([
    ['registers blindly', 'crash', STATUS, 'expected 1, found 2'],
    ['has no finalizer', 'missed-step', STATUS, 'expected 0, found 1'],
    ['adds its finalizer last', 'missed-step', 'before patch widgets/shop', 'expected 0, found 1'],
    ['needs its status', 'missed-step', STATUS, 'expected 0, found 1'],
  ])('fails if it %s', async ([flaw, fault, at, counts], { expect }) => {
    const { failures } = await exploreRegistrar(flaw, { faults: [fault] });
    expect(failures).toMatchObject([
      { fault, at, difference: expect.stringContaining(`observe() registrations: ${counts}`) },
    ]);
  });

  it('fails if it misses a delete while it is down and has nothing to do', async ({ expect }) => {
    const replay = { fault: 'missed-step', at: 'after call 1 of settled()' };
    expect((await exploreRegistrar('has no finalizer', { replay })).failures).toMatchObject([replay]);
  });

  it('passes without a flaw, also if the scenario asserts and waits for the operator', async ({ expect }) => {
    async function scenario(context) {
      const key = keyOf(await create(context));
      await context.settled();
      expect(await context.client.get(Widgets, key)).toHaveProperty('status.id');
      await context.client.delete(Widgets, key);
      await until(async () => !(await getIfExists(context.client, Widgets, key)));
    }
    const report = await exploreRegistrar(undefined, { scenario, faults: ['missed-step'], concurrency: 3 });
    expect(report).toMatchObject({ failures: [], unconfirmed: [], verdict: 'passed', runs: 7 });
  });

  it('is not blamed for a step that its webhook refuses while it is down', async ({ expect }) => {
    const replay = { fault: 'missed-step', at: 'after call 1 of settled()' };
    const { start, observe } = registrar();
    let runs = 0;
    async function scenario(context) {
      const key = keyOf(await create(context));
      await context.settled();
      if (++runs > 2)
        throw new KubeError({
          code: 500,
          message: 'Internal error occurred: failed calling webhook "a.example.com"',
        });
      await context.client.delete(Widgets, key);
    }
    expect(await exploreFaults(env, { ...QUICK, start, observe, scenario, replay })).toMatchObject({
      verdict: 'passed',
      runs: 3,
    });
  });

  it('has its objects compared as well as what observe returns', async ({ expect }) => {
    async function step({ client, key }) {
      if (await getIfExists(client, Secrets, key)) return;
      await client.create(Secrets, { metadata: key });
      await client.create(Services, { ...service(80), metadata: key });
    }
    const replay = { fault: 'crash', at: 'after create secrets/a' };
    const { failures } = await explore(step, { observe: () => 'fine', replay });
    expect(failures[0].difference).toContain('services/a: is missing');
  });
});
