import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ClusterRoles, ConfigMaps, retry, Secrets } from '@keelson/core';
import { untilAborted } from '@keelson/core/toolkit';
import { Manager } from '@keelson/runtime';
import { exploreFaults } from '@keelson/testenv';
import { beforeAll, describe, it, vi } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';
import { PLANTED_BUGS } from './planted-bugs.ts';

// These tests mostly wait.
vi.setConfig({ maxConcurrency: 12 });
const env = useTestEnv();
beforeAll(async () => {
  await env.installCrds({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    ...buildCrd(),
  });
  // The first create of a new kind is slow.
  await env.client.create(Widgets, { metadata: { namespace: 'default', name: 'first' } });
});

const QUICK = { quietMs: 100, patienceMs: 500, maxFailures: 1 };

function optionsFor({ foundBy: _at, difference: _text, deletes, ...options }) {
  async function scenario({ client, namespace, settled }) {
    await client.create(Widgets, { metadata: { namespace, name: 'shop' }, spec: {} });
    if (!deletes) return;
    await settled();
    await client.delete(Widgets, { namespace, name: 'shop' });
  }
  return { ...QUICK, ...options, scenario };
}

const FIRST_CHILD = optionsFor(PLANTED_BUGS['takes its first child for proof of the second']);

/** An operator that takes one step when it starts, and then rests. */
const atStart = (step) => async (context) => {
  await step(context);
  await untilAborted(new Promise(() => {}), context.signal);
};
const applySettings = ({ client, namespace }, data = {}, resource = ConfigMaps) =>
  client.patch(
    resource,
    { namespace, name: 'settings' },
    { type: 'apply', body: { apiVersion: 'v1', kind: resource.kind, data } },
    { fieldManager: 'test' },
  );
const IDLE = { ...QUICK, start: atStart((context) => applySettings(context)), scenario: async () => {} };

describe.concurrent('exploreFaults', { timeout: 300_000 }, () => {
  it.for(Object.entries(PLANTED_BUGS))('finds an operator that %s', async ([, bug], { expect }) => {
    const { verdict, failures } = await exploreFaults(env, {
      ...optionsFor(bug),
      faults: [bug.foundBy.fault],
    });
    expect(failures).toMatchObject([bug.foundBy]);
    expect(failures[0].difference).toMatch(bug.difference);
    expect(verdict).toBe('failed');
  });

  it('describes a failure in a few lines, and replays it alone', async ({ expect }) => {
    const replay = { fault: 'crash', at: 'before create secrets/login' };
    const { failures, runs } = await exploreFaults(env, { ...FIRST_CHILD, replay });
    expect(failures.map(({ message }) => message)).toEqual([
      `crash, before create secrets/login:
  At the end, the state differs from that of a clean run:
  secrets/login: is missing
  To repeat it, pass replay: {"fault":"crash","at":"before create secrets/login"}`,
    ]);
    // Two clean runs, the fault, and both again to confirm it.
    expect(runs).toBe(5);
    await expect(exploreFaults(env, { ...IDLE, replay })).rejects.toThrow(
      'Choose one of: before patch configmaps/settings;',
    );
  });

  it('lets no write of a crashed operator land', async ({ expect }) => {
    const lives = new Set();
    const start = atStart(async (context) => {
      const { client, namespace } = context;
      const isFirstLife = !lives.has(namespace);
      lives.add(namespace);
      await applySettings(context).catch(async () => {
        if (isFirstLife) await client.create(ConfigMaps, { metadata: { namespace, name: 'last-words' } });
      });
    });
    const { failures, ...report } = await exploreFaults(env, { ...IDLE, start, maxFailures: 3 });
    expect(report).toMatchObject({ unconfirmed: [], unreached: [] });
    // Only the lost reply leaves it alive to write.
    expect(failures.map(({ fault }) => fault)).toEqual(['lost-reply']);
  });

  it('explores a Go program through its kubeconfig', async ({ expect }) => {
    const script =
      '"$0" get configmap config || { "$0" create configmap config && "$0" create secret generic login; }';
    async function start({ kubeconfigPath, signal }) {
      const child = spawn('/bin/sh', ['-c', script, env.binaries.kubectl], {
        env: { KUBECONFIG: kubeconfigPath, KUBECACHEDIR: env.folder },
        stdio: 'ignore',
        signal,
        killSignal: 'SIGKILL',
      });
      await once(child, 'exit');
    }
    // Each kubectl needs a while to start, which no request shows.
    const { failures, rules } = await exploreFaults(env, {
      start,
      scenario: async () => {},
      quietMs: 1000,
      patienceMs: 1000,
      faults: ['crash'],
      maxFailures: 1,
    });
    expect(failures).toMatchObject([
      {
        at: expect.stringMatching(/^after create configmaps/),
        difference: expect.stringContaining('secrets/login: is missing'),
      },
    ]);
    expect(rules).toEqual([
      { apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'create'] },
      // kubectl asks whether the namespace exists when it finds no object.
      { apiGroups: [''], resources: ['namespaces'], verbs: ['get'] },
      { apiGroups: [''], resources: ['secrets'], verbs: ['create'] },
    ]);
  });

  it('does not make a restarted leader wait for its old Lease', async ({ expect }) => {
    function start(context) {
      const { client, namespace, signal } = context;
      const manager = new Manager({
        client,
        leaderElection: { namespace, name: 'leader', leaseDurationMs: 600_000 },
      });
      manager.add({ run: (options) => atStart(applySettings)({ ...context, ...options }) });
      return manager.run({ signal });
    }
    const report = await exploreFaults(env, { ...IDLE, start, faults: ['crash'] });
    expect(report).toMatchObject({ verdict: 'passed', runs: 4, unreached: [] });
  });

  it('ignores a random value but not its absence, and prints no Secret', async ({ expect }) => {
    const lives = new Set();
    const start = atStart((context) => {
      const data = lives.has(context.namespace)
        ? { user: btoa('hunter2') }
        : { user: btoa('admin'), password: btoa(`${Math.random()}`) };
      lives.add(context.namespace);
      return applySettings(context, data, Secrets);
    });
    const { failures, ignored } = await exploreFaults(env, { ...IDLE, start, faults: ['crash'] });
    expect(ignored).toEqual(['secrets/settings data.password']);
    expect(failures[0].difference.split('\n').slice(1)).toEqual([
      'secrets/settings data.password: expected a value, found nothing',
      'secrets/settings data.user: expected a value, found another value',
    ]);
  });

  it('does not blame an operator for a failure that does not come again', async ({ expect }) => {
    let starts = 0;
    const start = atStart((context) =>
      ++starts === 4 ? Promise.reject(new Error('Bad luck')) : applySettings(context),
    );
    const report = await exploreFaults(env, { ...IDLE, start, faults: ['crash'] });
    expect(report).toMatchObject({
      verdict: 'incomplete',
      unconfirmed: [{ difference: 'start threw: Bad luck' }],
    });
  });

  it('reports a fault whose request did not come again as unreached', async ({ expect }) => {
    let starts = 0;
    const start = atStart(async (context) => {
      const isCleanRun = ++starts <= 2;
      await retry(() => applySettings(context), context);
      if (isCleanRun) await applySettings(context);
    });
    const report = await exploreFaults(env, { ...IDLE, start, faults: ['lost-reply'], concurrency: 2 });
    const unreached = [{ fault: 'lost-reply', at: 'patch configmaps/settings #2' }];
    expect(report).toMatchObject({ verdict: 'incomplete', unreached });
  });

  it('passes without a request that only one of the clean runs made, and says so', async ({ expect }) => {
    let starts = 0;
    const start = atStart(async (context) => {
      for (let writes = ++starts === 1 ? 2 : 1; writes > 0; writes--)
        await retry(() => applySettings(context), context);
    });
    const report = await exploreFaults(env, { ...IDLE, start, faults: ['lost-reply'], concurrency: 2 });
    expect(report).toMatchObject({
      verdict: 'passed',
      ignored: ['lost-reply, patch configmaps/settings #2'],
    });
  });

  it('reports an operator that fails without a fault', async ({ expect }) => {
    const report = await exploreFaults(env, { ...IDLE, start: () => Promise.reject(new Error('No config')) });
    expect(report).toMatchObject({
      verdict: 'failed',
      runs: 1,
      failures: [{ fault: 'none', difference: 'start threw: No config' }],
    });
  });

  it('says what its limits left untried, and reports progress to a callback that throws', async ({
    expect,
  }) => {
    const progress = [];
    const onProgress = (event) => {
      progress.push(event);
      throw new Error('Ignored');
    };
    const report = await exploreFaults(env, { ...IDLE, maxRuns: 3, onProgress });
    expect(report).toMatchObject({
      verdict: 'incomplete',
      runs: 3,
      untried: [{ fault: 'crash' }, { fault: 'lost-reply' }],
    });
    expect(progress).toEqual([
      { fault: 'crash', at: 'before patch configmaps/settings', outcome: 'passed', done: 1, total: 3 },
    ]);
    const hanging = { ...IDLE, scenario: () => new Promise(() => {}) };
    expect(await exploreFaults(env, { ...hanging, timeoutMs: 500 })).toMatchObject({
      verdict: 'incomplete',
      failures: [],
    });
  });

  it('stops the operator and deletes what the run made when its signal aborts', async ({ expect }) => {
    const [stop, reason] = [new AbortController(), new Error('Enough')];
    let life;
    async function scenario({ client, namespace, settled }) {
      await client.create(ClusterRoles, { metadata: { name: namespace, finalizers: ['example.com/stuck'] } });
      await settled();
      stop.abort(reason);
    }
    const start = (context) => IDLE.start((life = context));
    await expect(exploreFaults(env, { ...IDLE, start, scenario, signal: stop.signal })).rejects.toBe(reason);
    expect(life.signal.aborted).toBe(true);
    await expect(env.client.get(ClusterRoles, { name: life.namespace })).rejects.toMatchObject({ code: 404 });
    expect((await env.client.list(ConfigMaps, { namespace: life.namespace })).items).toEqual([]);
  });

  it.for([
    ['start must be a function', { start: undefined }],
    ['faults must be an array', { faults: ['crashes'] }],
    ['replay must be a failure', { replay: 'crash' }],
    ['maxRuns must be', { maxRuns: 0 }],
    ['My typo', { scenario: () => Promise.reject(new Error('My typo')) }],
    [
      'its reconciler does not fail before its first write',
      { start: atStart(({ client, namespace }) => client.list(Secrets, { namespace })) },
    ],
    ['nothing to compare', { observe: () => Math.random() }],
  ])('rejects with "%s"', async ([message, options], { expect }) => {
    await expect(exploreFaults(env, { ...IDLE, ...options })).rejects.toThrow(message);
  });
});
