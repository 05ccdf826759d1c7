import { childrenOf } from '@keelson/apiclient';
import { ConfigMaps, getIfExists, keyOf, Secrets, Services } from '@keelson/core';
import { EventRecorder, Manager, mutateStatus, TerminalError } from '@keelson/runtime';
import { exploreFaults } from '@keelson/testenv';
import { beforeAll, describe, it } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';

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

/** Only the clean runs of an operator that applies a ConfigMap and then takes `step`. */
function explore(step, options = {}) {
  function start({ client, namespace, signal }) {
    const manager = new Manager({ client, namespace });
    manager.addController({
      name: 'widgets',
      for: Widgets,
      async reconcile(key) {
        const widget = await manager.cache.find(Widgets, key);
        if (!widget) return;
        const children = childrenOf(client, Widgets, widget, { fieldManager: 'widgets' });
        await children.apply(ConfigMaps, { metadata });
        await step({ client, children, widget, key: { namespace, ...metadata } });
      },
    });
    return manager.run({ signal });
  }
  return exploreFaults(env, { start, scenario: create, faults: [], quietMs: 150, ...options });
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
      await context.client.delete(Widgets, keyOf(widget));
    }
    const report = await explore(({ children }) => children.apply(Services, service()), { scenario });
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
      await context.settled();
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
