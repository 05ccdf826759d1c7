import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runCli } from '@keelson/cli';
import { CustomResourceDefinitions, isTransient, keyOf, mapConcurrently } from '@keelson/core';
import { crdFor, defineCustomResource, installCrd, migrateStorage, UnsafeUpgradeError } from '@keelson/crd';
import { describe, it } from 'vitest';
import { z } from 'zod';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { createStage } from '../webhook/stage.ts';

const env = useTestEnv();
const v1 = { spec: z.object({ size: z.int() }) };
const v2 = { spec: z.object({ replicas: z.int(), backupBucket: z.string().optional() }) };
const converters = {
  v1: {
    toHub: ({ spec }) => ({ spec: { replicas: spec.size } }),
    fromHub: ({ spec }) => ({ spec: { size: spec.replicas } }),
  },
};
const definerFor = (group) => (storage, versions) =>
  defineCustomResource({ group, kind: 'Website', plural: 'websites', storage, versions });
const readCrd = (group) => env.client.get(CustomResourceDefinitions, { name: `websites.${group}` });
const merge = (resource, key, body) => env.client.patch(resource, key, { type: 'merge', body });
// The API server takes up a changed CRD a moment after the write.
const apply = (resource, key, spec) =>
  until(() =>
    env.client
      .patch(resource, key, { type: 'apply', body: { spec } }, { fieldManager: 'gitops' })
      .catch((error) => (isTransient(error) ? undefined : Promise.reject(error))),
  );

describe.concurrent('an upgrade', () => {
  it("follows the manual's four releases with a rollback, and loses no write", async (context) => {
    const { expect } = context;
    const { start, name, namespace, reachedAt, replicas } = await createStage(env, context);
    const group = `${name}.example.com`;
    const define = definerFor(group);
    const [first, second, third, fourth] = [
      define('v1', { v1 }),
      define('v1', { v1, v2 }),
      define('v2', { v1, v2 }),
      define('v2', { v2 }),
    ];
    const { v1: Old, v2: New } = second.versions;
    async function startReplica(Websites) {
      await installCrd(env.client, Websites, { conversion: reachedAt });
      const { server, stop } = await start((server) => server.convert(Websites, converters, { hub: 'v2' }));
      return () => (replicas.delete(server), stop());
    }

    const [busy, idle, applied] = ['busy', 'idle', 'applied'].map((name) => ({ namespace, name }));
    const expected = { replicas: 0 };
    /** Each client owns one field, and finds its last value there before every write. */
    function startClient(resource, field, valueOf, remember) {
      const client = { writes: 0, isStopping: false };
      const running = (async () => {
        for (let last; !client.isStopping; client.writes++) {
          const { spec } = await env.client.get(resource, busy);
          if (last !== undefined) expect(spec[field]).toBe(last);
          last = valueOf(client.writes);
          await merge(resource, busy, { spec: { [field]: last } });
          remember(last);
        }
      })();
      const stop = () => ((client.isStopping = true), running);
      context.onTestFinished(stop);
      const writeMore = (from = client.writes) =>
        Promise.race([running, until(() => client.writes > from + 3)]);
      return { stop, writeMore };
    }

    await installCrd(env.client, first);
    for (const metadata of [busy, idle]) await env.client.create(Old, { metadata, spec: { size: 7 } });
    await apply(Old, applied, { size: 1 });
    const oldClient = startClient(Old, 'size', Number, (size) => (expected.replicas = size));

    let stopReplica = await startReplica(second);
    await expect(installCrd(env.client, first)).rejects.toThrow('v2 is removed, as by an older release');
    await merge(New, idle, { spec: { backupBucket: 'kept' } });
    const newClient = startClient(New, 'backupBucket', String, (bucket) => (expected.backupBucket = bucket));
    const writeMore = () => Promise.all([oldClient.writeMore(), newClient.writeMore()]);
    for (const release of [third, second, third]) {
      const stopPrevious = stopReplica;
      stopReplica = await startReplica(release);
      await writeMore();
      await stopPrevious();
      await writeMore();
    }

    await expect(installCrd(env.client, fourth)).rejects.toThrow('run migrateStorage first');
    await oldClient.stop();
    await expect(migrateStorage(env.client, second)).rejects.toThrow('stores v2');
    expect(await migrateStorage(env.client, third)).toEqual({ done: 3, total: 3 });
    await installCrd(env.client, fourth);
    await newClient.writeMore();
    await stopReplica();
    await newClient.writeMore();
    await newClient.stop();

    const crd = await readCrd(group);
    expect([crd.spec.conversion, crd.status.storedVersions]).toEqual([{ strategy: 'None' }, ['v2']]);
    expect((await env.client.get(fourth, busy)).spec).toEqual(expected);
    const { spec, metadata } = await env.client.get(fourth, idle);
    expect([spec, metadata.annotations]).toEqual([{ replicas: 7, backupBucket: 'kept' }, undefined]);
    expect((await apply(fourth, applied, { replicas: 2 })).spec).toEqual({ replicas: 2 });
  });

  it('is refused if versions differ and nothing converts them', async ({ expect }) => {
    const define = definerFor('unconverted.test');
    await expect(installCrd(env.client, define('v2', { v1, v2 }))).rejects.toThrow('no webhook converts');
    await expect(readCrd('unconverted.test')).rejects.toMatchObject({ code: 404 });
  });

  it("keeps a newer release's field from an older replica, also in a race to create the CRD", async ({
    expect,
  }) => {
    const define = definerFor('rollout.test');
    const policy = z.enum(['Retain', 'Delete']).default('Delete');
    const [older, newer] = [v1, { spec: v1.spec.extend({ policy }) }].map((version) =>
      define('v1', { v1: version }),
    );
    let overtaken;
    const late = {
      ...env.client,
      patch: async (...args) => (
        await (overtaken ??= installCrd(env.client, newer)),
        env.client.patch(...args)
      ),
    };
    const error = await installCrd(late, older).catch((error) => error);
    expect(error).toBeInstanceOf(UnsafeUpgradeError);
    expect(error.problems).toMatchObject([{ code: 'field-removed', version: 'v1', path: '.spec.policy' }]);
    const file = join(env.folder, 'crd.json');
    const quiet = { write() {} };
    for (const [release, code] of [
      [older, 3],
      [newer, 0],
    ]) {
      await writeFile(file, JSON.stringify(crdFor(release)));
      const args = ['check-upgrade', file, '--kubeconfig', env.kubeconfigPath];
      expect(await runCli(args, { stdout: quiet, stderr: quiet })).toBe(code);
    }
    const forced = await installCrd(env.client, older, { allowDataLoss: true });
    expect(forced.spec.versions).toEqual(crdFor(older).spec.versions);
  });

  it('does not remove a version that managedFields name, and repairs objects that it has broken', async ({
    expect,
  }) => {
    const define = definerFor('managed.test');
    const [both, last] = [define('v2', { v1, v2: v1 }), define('v2', { v2: v1 })];
    const key = { namespace: 'default', name: 'a' };
    await installCrd(env.client, both);
    await apply(both.versions.v1, key, { size: 1 });
    await merge(both.versions.v1, key, { metadata: { labels: { a: 'b' } } });
    await merge(last, key, { metadata: { labels: { c: 'd' } } });
    await expect(installCrd(env.client, last)).rejects.toThrow('"gitops" has written default/a');
    await installCrd(env.client, last, { allowDataLoss: true });
    const probe = () =>
      env.client.patch(
        last,
        key,
        { type: 'apply', body: { spec: { size: 1 } } },
        { fieldManager: 'probe', dryRun: true, maxRetries: 0 },
      );
    await expect.poll(() => probe().catch(({ code }) => code)).toBe(500);

    await migrateStorage(env.client, last);
    const { metadata } = await apply(last, key, { size: 2 });
    expect(metadata.managedFields.map(({ fieldsV1 }) => fieldsV1)).toEqual([
      { 'f:spec': { 'f:size': {} } },
      { 'f:metadata': { 'f:labels': { '.': {}, 'f:a': {}, 'f:c': {} } } },
    ]);
  });

  it('can withdraw a newer version', async ({ expect }) => {
    const define = definerFor('withdrawn.test');
    const key = { namespace: 'default', name: 'a' };
    const [first, second] = [define('v1', { v1 }), define('v1', { v1, v2: v1 })];
    await installCrd(env.client, second);
    await apply(second.versions.v2, key, { size: 1 });
    await installCrd(env.client, define('v1', { v1, v2: { ...v1, served: false } }));
    await migrateStorage(env.client, first);
    await installCrd(env.client, first);
    expect((await apply(first, key, { size: 2 })).spec.size).toBe(2);
  });

  it('resumes a migration after a crash, and trims nothing while an object is left', async (context) => {
    const { expect } = context;
    const { start, name, namespace } = await createStage(env, context);
    const group = `${name}.example.com`;
    const [before, after] = ['v1', 'v2'].map((storage) => definerFor(group)(storage, { v1, v2: v1 }));
    await installCrd(env.client, before);
    const create = (size) =>
      env.client.create(after, { metadata: { namespace, name: `site-${1000 + size}` }, spec: { size } });
    const created = await mapConcurrently([...Array(205).keys()], create, { concurrency: 8 });
    await installCrd(env.client, after);
    const rule = (apiGroup, resource, ...verbs) => ({ apiGroups: [apiGroup], resources: [resource], verbs });
    const { client } = await env.createUser({
      rules: [
        rule('apiextensions.k8s.io', 'customresourcedefinitions', 'get', 'patch'),
        rule('apiextensions.k8s.io', 'customresourcedefinitions/status', 'patch'),
        rule(group, 'websites', 'get', 'list', 'patch'),
      ],
    });
    const crash = new AbortController();
    await expect(
      migrateStorage(client, after, {
        signal: crash.signal,
        onProgress: (progress) => crash.abort(progress),
      }),
    ).rejects.toEqual({ done: 200, total: 205 });

    const written = new Set();
    let stubborn = 203;
    await start((server) =>
      server.validate(
        after,
        ({ spec }) => (written.add(spec.size), spec.size === stubborn ? ['too old'] : []),
      ),
    );
    await expect(migrateStorage(client, after)).rejects.toThrow(/site-1203.*too old/);
    expect((await readCrd(group)).status.storedVersions).toEqual(['v1', 'v2']);
    stubborn = undefined;
    await migrateStorage(client, after);
    expect(written).toEqual(new Set([200, 201, 202, 203, 204]));
    const { metadata, status } = await readCrd(group);
    expect([metadata.annotations, status.storedVersions]).toEqual([undefined, ['v2']]);
    const versions = new Set(created.map((object) => object.metadata.resourceVersion));
    const { items } = await env.client.list(after, { namespace });
    expect(items.filter((object) => versions.has(object.metadata.resourceVersion)).map(keyOf)).toEqual([]);
  });
});
