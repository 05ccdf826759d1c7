import { join } from 'node:path';
import { hasCondition, isDeleted, waitFor } from '@keelson/apiclient';
import {
  CustomResourceDefinitions,
  Deployments,
  Events,
  findCondition,
  Leases,
  Pods,
  Secrets,
  Services,
  sleep,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { crdFor, defineCustomResource } from '@keelson/crd';
import {
  generationChanged,
  manifestsFor,
  OperatorManager,
  reconcileObject,
  runOperator,
  TerminalError,
} from '@keelson/runtime';
import { getFreePort } from '@keelson/testenv';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { createNamespace } from '../support/namespace.ts';
import { startOperator } from '../support/operator-process.ts';
import { buildPod } from '../support/pod.ts';
import { run } from '../support/run.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { recordingLogger } from './fixtures.ts';
import { operator, Tenants } from './tenant-operator.ts';

const Sites = defineCustomResource({
  group: 'example.com',
  kind: 'Site',
  plural: 'sites',
  versions: {
    v1: {
      spec: z.object({ size: z.int().default(1) }),
      status: z.object({ url: z.string().optional() }),
      conditions: true,
    },
  },
});
const env = useTestEnv({ crds: [crdFor(Sites)] });
const patch = (resource, key, body) => env.client.patch(resource, key, { type: 'merge', body });

describe.concurrent('reconcileObject', () => {
  async function runOn(context, steps, { controller = {}, metadata = {} } = {}) {
    const key = { namespace: await createNamespace(env.client), name: 'shop' };
    const setup = (manager) =>
      manager.addController({
        name: 'sites',
        for: Sites,
        reconcile: reconcileObject(manager, Sites, steps),
        ...controller,
      });
    const logger = recordingLogger();
    const manager = new OperatorManager(
      { name: 'sites', setup },
      { client: env.client, namespace: key.namespace, logger },
    );
    await env.client.create(Sites, { metadata: { ...key, ...metadata }, spec: {} });
    const stop = new AbortController();
    const running = manager.run({ signal: stop.signal });
    context.onTestFinished(() => (stop.abort(), running));
    return {
      key,
      logger,
      reaches: async (reason) =>
        findCondition(
          await waitFor(env.client, Sites, key, (site) => findCondition(site, 'Ready')?.reason === reason),
          'Ready',
        ),
      events: async () =>
        (await env.client.list(Events, { namespace: key.namespace })).items
          .map(({ type, reason }) => `${type} ${reason}`)
          .sort(),
    };
  }

  it('reports progress, a failure and success in the condition and in Events', async (context) => {
    const { key, reaches, events } = await runOn(context, {
      apply({ spec }) {
        if (spec.size === 2) throw new TerminalError('Too large');
        return spec.size === 1 ? { ready: false, status: { url: 'a' } } : undefined;
      },
    });
    context.expect(await reaches('Progressing')).toMatchObject({ status: 'False', observedGeneration: 1 });
    await patch(Sites, key, { spec: { size: 2 } });
    context.expect(await reaches('ReconcileFailed')).toMatchObject({ status: 'False', message: 'Too large' });
    await patch(Sites, key, { spec: { size: 3 } });
    context.expect(await reaches('Reconciled')).toMatchObject({ status: 'True', observedGeneration: 3 });
    context.expect((await env.client.get(Sites, key)).status.url).toBe('a');
    await context.expect
      .poll(events)
      .toEqual(['Normal Progressing', 'Normal Reconciled', 'Warning ReconcileFailed']);
  });

  it('keeps its backoff when every error has a new message, and repairs a status that another wrote', async (context) => {
    let calls = 0;
    const apply = () => Promise.reject(new Error(`Request ${++calls} failed`));
    const backoff = { initialMs: 600_000, maxMs: 600_000 };
    const { key, reaches } = await runOn(context, { apply }, { controller: { backoff } });
    await reaches('ReconcileFailed');
    await env.client.updateStatus(Sites, { ...(await env.client.get(Sites, key)), status: {} });
    await reaches('ReconcileFailed');
    await patch(Sites, key, { spec: { size: 2 } });
    await waitFor(env.client, Sites, key, (site) => findCondition(site, 'Ready').observedGeneration === 2);
    context.expect(calls).toBe(3);
  });

  it('holds the object until cleanUp is done, and says what it waits for', async (context) => {
    let cleanUp = () => Promise.reject(new Error('DNS is down'));
    const { key, reaches } = await runOn(context, {
      apply() {},
      cleanUp: () => cleanUp(),
      finalizer: 'example.com/dns',
    });
    await reaches('Reconciled');
    await env.client.delete(Sites, key);
    context.expect((await reaches('CleanUpFailed')).message).toBe('DNS is down');
    cleanUp = () => ({ requeueAfterMs: 20 });
    await reaches('Deleting');
    cleanUp = () => {};
    await waitFor(env.client, Sites, key, isDeleted);
  });

  it('skips a paused object, and resumes whatever the predicate says', async (context) => {
    const { key, logger, reaches } = await runOn(
      context,
      { apply() {} },
      {
        controller: { predicate: generationChanged },
        metadata: { annotations: { 'keelson.dev/paused': 'true' } },
      },
    );
    await until(() => JSON.stringify(logger).includes('Skipped'));
    context.expect((await env.client.get(Sites, key)).status).toBeUndefined();
    await patch(Sites, key, { metadata: { annotations: null } });
    await reaches('Reconciled');
  });

  it('polls without writing again', async (context) => {
    let calls = 0;
    const { key, reaches } = await runOn(context, { apply: () => void (calls += 1), everyMs: 20 });
    await reaches('Reconciled');
    const [before, seen] = [await env.client.get(Sites, key), calls];
    await until(() => calls > seen + 3);
    context.expect(await env.client.get(Sites, key)).toEqual(before);
  });

  it.for([
    ['a timeout', (_site, { signal }) => sleep(60_000, { signal }), /timed out|timeout/i],
    ['a result that is not an outcome', () => false, /apply must return nothing or/],
    ['a misspelt outcome', () => ({ isReady: false }), /the field "isReady"/],
  ])('reports %s as a failure', async ([, apply, message], context) => {
    const { reaches } = await runOn(context, { apply }, { controller: { timeoutMs: 1000 } });
    context.expect((await reaches('ReconcileFailed')).message).toMatch(message);
  });
});

describe('runOperator', () => {
  const account = { namespace: operator.name, name: operator.name };
  const crdKey = { name: 'tenants.example.com' };
  const createPod = () =>
    env.client.create(Pods, buildPod({ namespace: 'default', name: 'a' }), { dryRun: true });
  const refusal = () => createPod().then(() => 'allowed', String);
  const conversion = async () => (await env.client.get(CustomResourceDefinitions, crdKey)).spec.conversion;
  const webhooksOf = async (name) =>
    (await env.client.get(ValidatingWebhookConfigurations, { name })).webhooks ?? [];
  function start({ kubeconfigPath }, ...flags) {
    const started = startOperator(join(import.meta.dirname, 'tenant-operator.ts'), kubeconfigPath, ...flags);
    onTestFinished(() => void started.child.kill('SIGKILL'));
    return started;
  }

  it('ends with 2 on a bad command line, and with 1 on a failure', async () => {
    const [misspelt, failing] = [start(env, '--kubeconfg=a'), start(env, '--context=missing')];
    expect([await misspelt.exitCode, await failing.exitCode]).toEqual([2, 1]);
    expect(misspelt.log).toContain('--kubeconfg');
    expect(failing.log).toContain('missing');
  });

  it('runs on a laptop, and takes its webhooks back when it stops', async () => {
    const local = start(env, '--apply-crds', `--webhook-url=https://127.0.0.1:${await getFreePort()}`);
    await local.logged('Starting workers');
    await expect.poll(refusal).toContain('no pods here');
    // The server answers 503 while it reloads the CRD with its new caBundle.
    await until(() =>
      env.client.create(Tenants, { metadata: { name: 'local' }, spec: {} }).catch(() => false),
    );
    await waitFor(env.client, Tenants.versions.v2, { name: 'local' }, hasCondition('Ready'));
    expect(await webhooksOf('tenant-operator-local')).toMatchObject([{ failurePolicy: 'Ignore' }]);
    expect(await local.stop()).toBe(0);
    expect(await webhooksOf('tenant-operator-local')).toEqual([]);
    await env.client.delete(Tenants, { name: 'local' });
    await patch(Tenants, { name: 'local' }, { metadata: { finalizers: null } });
    await env.client.delete(CustomResourceDefinitions, crdKey);
    await waitFor(env.client, CustomResourceDefinitions, crdKey, isDeleted);
  });

  it('runs under its generated roles, and a run on a laptop neither fights it nor breaks its webhooks', async () => {
    await env.apply(manifestsFor(operator, { image: 'example.com/tenants:1' }));
    // No pod runs here, so the Service is pointed at the process that stands in for one.
    await patch(Services, account, { spec: { type: 'ExternalName', externalName: '127.0.0.1' } });
    const user = await env.createUser({ serviceAccount: account });
    const port = await getFreePort();
    const installed = start(user, '--installed', `--port=${port}`, `--webhook-port=${await getFreePort()}`);
    await until(async () => (await fetch(`http://127.0.0.1:${port}/readyz`).catch(() => undefined))?.ok);
    await env.client.create(Tenants, { metadata: { name: 'a' }, spec: {} });
    await waitFor(env.client, Tenants.versions.v2, { name: 'a' }, hasCondition('Ready'));
    await expect.poll(refusal).toContain('no pods here');
    await expect
      .poll(async () =>
        (await env.client.list(Events, { namespace: 'default' })).items.map(
          ({ involvedObject }) => involvedObject.name,
        ),
      )
      .toContain('a');
    await expect(user.client.list(Secrets, { namespace: account.namespace })).rejects.toMatchObject({
      code: 403,
    });
    const before = [await conversion(), await webhooksOf(operator.name)];

    const plain = start(env);
    const serving = start(env, `--webhook-url=https://127.0.0.1:${await getFreePort()}`);
    await plain.logged('Webhooks are not served');
    await until(async () => (await conversion()).webhook.clientConfig.url);
    for (const local of [plain, serving]) {
      expect(await local.stop()).toBe(0);
      expect(local.log).toContain('waits for its Lease');
      expect(local.log).not.toContain('Starting workers');
    }
    expect([await conversion(), await webhooksOf(operator.name)]).toEqual(before);

    expect(await installed.stop()).toBe(0);
    expect((await env.client.get(Leases, account)).spec.holderIdentity).toBeFalsy();
    expect(installed.log).not.toMatch(/forbidden/i);
  });

  it('deploys over an install, and overwrites a CRD that holds more only with --allow-data-loss', async () => {
    const script = join(import.meta.dirname, 'tenant-operator.ts');
    const deploy = (...flags) =>
      run(process.execPath, [script, 'deploy', '--kubeconfig', env.kubeconfigPath, ...flags]);
    const image = async () =>
      (await env.client.get(Deployments, account)).spec.template.spec.containers[0].image;
    const stored = async () => JSON.stringify((await env.client.get(CustomResourceDefinitions, crdKey)).spec);
    const before = [await conversion(), await webhooksOf(operator.name)];
    const path = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties';
    const body = [{ op: 'add', path, value: { bucket: { type: 'string' } } }];
    await env.client.patch(CustomResourceDefinitions, crdKey, { type: 'json', body });

    const refused = /v1 .spec.bucket is removed.*--allow-data-loss/s;
    const local = start(env, '--apply-crds', `--webhook-url=https://127.0.0.1:${await getFreePort()}`);
    await until(async () => local.child.stderr.closed || !(await stored()).includes('bucket'));
    expect(local.log).toMatch(refused);
    await expect(deploy('--image=example.com/tenants:2')).rejects.toThrow(refused);
    expect(await image()).toBe('example.com/tenants:1');
    expect(await stored()).toContain('bucket');

    expect(await deploy('--image=example.com/tenants:2', '--allow-data-loss')).toContain('Deployment');
    expect(await image()).toBe('example.com/tenants:2');
    expect(await stored()).not.toContain('bucket');
    expect((await conversion()).webhook.clientConfig.caBundle).toBe(before[0].webhook.clientConfig.caBundle);
    expect(await webhooksOf(operator.name)).toEqual(before[1]);
  });

  it('deploys a release without converters, and takes its webhook off the CRD', async () => {
    const args = ['deploy', '--kubeconfig', env.kubeconfigPath, '--image=example.com/tenants:3'];
    await runOperator({ ...operator, setup() {} }, { args });
    expect(await conversion()).toEqual({ strategy: 'None' });
  });
});
