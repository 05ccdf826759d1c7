import {
  createSpreadConstraintsRanker,
  doItSlowly,
  getActivePods,
  getPersistentVolumeClaims,
  INSTANCE_ID_LABEL,
  ResourceVersionExpectations,
  ScaleExpectations,
  sortActivePods,
  updateStorage,
  writeRevisionHash,
} from '@keelson/cloneset-utils';
import { isForbidden, keyOf, Nodes, PersistentVolumeClaims, Pods, ResourceQuotas } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { buildPod } from '../support/pod.ts';
import { useTestEnv } from '../support/test-env.ts';

const env = useTestEnv();
const namesOf = (pods) => pods.map((pod) => pod.metadata.name);

describe.concurrent('on a real API server', () => {
  it('labels a pod of a set with a long name so that the server takes it', async () => {
    const pod = buildPod({ namespace: await createNamespace(env.client), name: 'web' });
    writeRevisionHash(pod, `${'w'.repeat(55)}-5d8f7c9b64`);
    const { metadata } = await env.client.create(Pods, pod);
    expect(metadata.labels['controller-revision-hash']).toBe('5d8f7c9b64');
  });

  it('asks for 7 of 500 pods under a quota of 5, and expects only those that were made', async (context) => {
    const namespace = await createNamespace(env.client);
    const hard = { pods: '5' };
    const quota = await env.client.create(ResourceQuotas, {
      metadata: { namespace, name: 'five' },
      spec: { hard },
    });
    await env.client.updateStatus(ResourceQuotas, { ...quota, status: { hard, used: { pods: '0' } } });
    const probe = buildPod({ namespace, name: 'probe' });
    await context.expect.poll(() => env.client.create(Pods, probe, { dryRun: true })).toBeDefined();

    const proxy = await proxyFor(env, context);
    const expectations = new ScaleExpectations();
    for (let index = 0; index < 500; index++) expectations.expect('set', 'create', `pod-${index}`);
    const create = (index) => proxy.client.create(Pods, buildPod({ namespace, name: `pod-${index}` }));
    const error = await doItSlowly(500, 1, create).catch((failure) => failure);
    for (const index of [...error.failed, ...error.skipped])
      expectations.observe('set', 'create', `pod-${index}`);

    const created = namesOf(await getActivePods(env.client, { namespace }));
    expect([proxy.requests.length, created.length, error.successes]).toEqual([7, 5, 5]);
    expect(error.errors.map(isForbidden)).toEqual([true, true]);
    expect(expectations.check('set').missing.create).toEqual(created);
  });

  it('goes on expecting a create whose reply was lost, and not one that was refused', async (context) => {
    const namespace = await createNamespace(env.client);
    const proxy = await proxyFor(env, context);
    const expectations = new ScaleExpectations();
    const create = (name) =>
      expectations.track('set', 'create', name, () =>
        proxy.client.create(Pods, buildPod({ namespace, name })),
      );
    proxy.loseReply({ method: 'POST', times: 1 });
    await expect(create('lost')).rejects.toMatchObject({ requestSent: true });
    await expect(create('Not Valid')).rejects.toMatchObject({ code: 422 });
    expect(expectations.check('set').missing.create).toEqual(['lost']);
    expect(namesOf(await getActivePods(env.client, { namespace }))).toEqual(['lost']);
  });

  it('gives up on a delete that is never observed', async (context) => {
    const pod = await env.client.create(
      Pods,
      buildPod({ namespace: await createNamespace(env.client), name: 'a' }),
    );
    const expectations = new ScaleExpectations({ timeoutMs: 200 });
    const deleting = expectations.track('set', 'delete', 'a', () => env.client.delete(Pods, keyOf(pod)));
    // The reply may take longer than the timeout.
    expect(expectations.check('set').satisfied).toBe(false);
    await deleting;
    await context.expect
      .poll(() => expectations.check('set'))
      .toMatchObject({ satisfied: true, expired: true, missing: { delete: ['a'] } });
  });

  it('tells an object from before a write by its resourceVersion', async () => {
    const before = await env.client.create(
      Pods,
      buildPod({ namespace: await createNamespace(env.client), name: 'a' }),
    );
    const edited = structuredClone(before);
    writeRevisionHash(edited, 'web-abc');
    const versions = new ResourceVersionExpectations();
    versions.expect(await env.client.update(Pods, edited));
    expect(versions.check(before).satisfied).toBe(false);
    expect(versions.check(await env.client.get(Pods, keyOf(before))).satisfied).toBe(true);
  });

  it('ranks the active pods by zone, with the documented rights', async () => {
    const namespace = await createNamespace(env.client);
    for (const name of ['a1', 'a2', 'b1']) {
      await env.client.create(Nodes, { metadata: { name, labels: { zone: name[0] } } });
    }
    const placement = { a1: 'a1', a2: 'a2', b1: 'b1', homeless: 'gone', terminating: 'b1', failed: 'b1' };
    for (const [name, nodeName] of Object.entries(placement)) {
      await env.client.create(Pods, buildPod({ namespace, name, nodeName }));
    }
    await env.client.delete(Pods, { namespace, name: 'terminating' });
    const failed = { type: 'merge', body: { status: { phase: 'Failed' } } };
    await env.client.patch(Pods, { namespace, name: 'failed' }, failed, { subresource: 'status' });
    const { client } = await env.createUser({
      rules: [
        { apiGroups: [''], resources: ['pods'], verbs: ['list'] },
        { apiGroups: [''], resources: ['nodes'], verbs: ['get'] },
      ],
    });

    const pods = await getActivePods(client, { namespace });
    const ranker = await createSpreadConstraintsRanker(pods, [{ topologyKey: 'zone' }], client);
    expect(namesOf(sortActivePods({ pods, ranker }))).toEqual([
      expect.stringMatching(/^a/),
      expect.any(String),
      expect.any(String),
      'homeless',
    ]);
  });

  it('builds claims and volumes that the server accepts', async () => {
    const namespace = await createNamespace(env.client);
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const set = {
      metadata: { namespace, name: 'db' },
      spec: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }] },
    };
    const pod = buildPod({ namespace, name: 'db-x', labels: { [INSTANCE_ID_LABEL]: 'x' } });
    updateStorage(set, pod);
    const claim = await env.client.create(
      PersistentVolumeClaims,
      getPersistentVolumeClaims(set, pod).get('data'),
    );
    expect((await env.client.create(Pods, pod)).spec.volumes).toEqual([
      { name: 'data', persistentVolumeClaim: { claimName: claim.metadata.name } },
    ]);
  });
});
