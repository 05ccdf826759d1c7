import { apply, childrenOf, createOrUpdate } from '@keelson/apiclient';
import {
  ConfigMaps,
  Deployments,
  HorizontalPodAutoscalers,
  keyOf,
  Leases,
  MutatingWebhookConfigurations,
  Secrets,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { HvpaReconciler, Hvpas, VerticalPodAutoscalers } from '@keelson/hvpa';
import { LeaderElector } from '@keelson/runtime';
import { getFreePort } from '@keelson/testenv';
import { WebhookServer } from '@keelson/webhook';
import { describe, it } from 'vitest';
import { buildDeployment } from '../apiclient/fixtures.ts';
import { CRDS } from '../hvpa/support/crds.ts';
import { useTestEnv } from '../support/test-env.ts';
import { releasesWith } from './releases.ts';
import { restore } from './restore.ts';

const env = useTestEnv({ crds: CRDS });

describe.concurrent.each(releasesWith('lease'))('release %s', (release) => {
  it.for([
    ['held', 3000],
    ['released', 0],
  ])('its %s Lease is taken over, after at least %i ms', async ([name, waitMs], { expect }) => {
    const key = { namespace: await restore(env.client, release, 'lease'), name };
    const before = await env.client.get(Leases, key);
    const startedAt = performance.now();
    let lease;
    // Its own duration is far beyond the test's timeout, so the stored one is what counts.
    const options = { ...key, identity: 'new', leaseDurationMs: 600_000, retryPeriodMs: 200 };
    await new LeaderElector(env.client, options).run(async () => (lease = await env.client.get(Leases, key)));
    expect(performance.now() - startedAt).toBeGreaterThanOrEqual(waitMs);
    expect(lease).toMatchObject({
      metadata: { uid: before.metadata.uid },
      spec: { holderIdentity: 'new', leaseTransitions: 1 },
    });
  });
});

describe.concurrent.each(releasesWith('hvpa'))('release %s', (release) => {
  it('its Hvpa keeps its children and the time of its last scaling', async ({ expect }) => {
    const { client } = env;
    const key = { namespace: await restore(client, release, 'hvpa'), name: 'web' };
    const listChildren = async () => [
      ...(await client.list(HorizontalPodAutoscalers, { namespace: key.namespace })).items,
      ...(await client.list(VerticalPodAutoscalers, { namespace: key.namespace })).items,
    ];
    const summarize = ({ metadata, spec }) => [metadata.uid, metadata.ownerReferences, spec];
    const memory = async () =>
      (await client.get(Deployments, key)).spec.template.spec.containers[0].resources.requests.memory;
    const [children, { status }] = [await listChildren(), await client.get(Hvpas, key)];
    const reconciler = new HvpaReconciler({ client });

    // It scaled an hour ago, and its stabilization takes two.
    const containerRecommendations = [{ containerName: 'app', target: { memory: '2G' } }];
    await client.patch(VerticalPodAutoscalers, keyOf(children[1]), {
      type: 'merge',
      body: { status: { recommendation: { containerRecommendations } } },
    });
    await reconciler.reconcile(key);
    expect(await memory()).toBe('900M');
    expect((await client.get(Hvpas, key)).status.lastScaling).toEqual(status.lastScaling);

    const body = { spec: { vpa: { scaleUp: { stabilizationDuration: '30m' } } } };
    await client.patch(Hvpas, key, { type: 'merge', body });
    await reconciler.reconcile(key);
    expect(await memory()).toBe('2G');
    expect((await listChildren()).map(summarize)).toEqual(children.map(summarize));
  });
});

describe.concurrent.each(releasesWith('scaling'))('release %s', (release) => {
  it('its mark on a target completes the status, and holds the next scaling back', async ({ expect }) => {
    const { client } = env;
    const key = { namespace: await restore(client, release, 'scaling'), name: 'web' };
    const target = await client.get(Deployments, key);
    const { time } = JSON.parse(target.metadata.annotations['hvpa.keelson.dev/last-scaling']);
    expect((await client.get(Hvpas, key)).status?.lastScaling?.lastScaleTime).toBeUndefined();

    const [vpa] = (await client.list(VerticalPodAutoscalers, { namespace: key.namespace })).items;
    const containerRecommendations = [{ containerName: 'app', target: { memory: '2G' } }];
    const body = { status: { recommendation: { containerRecommendations } } };
    await client.patch(VerticalPodAutoscalers, keyOf(vpa), { type: 'merge', body });
    await new HvpaReconciler({ client }).reconcile(key);
    expect((await client.get(Hvpas, key)).status.lastScaling.lastScaleTime).toBe(time);
    expect((await client.get(Deployments, key)).spec).toEqual(target.spec);
  });
});

describe.concurrent.each(releasesWith('webhook'))('release %s', (release) => {
  it('its rotation is finished, and its configurations are taken over', async (context) => {
    const { expect, onTestFinished } = context;
    const { client } = env;
    const name = await restore(client, release, 'webhook');
    const secret = { namespace: name, name: 'certificate' };
    const readConfigurations = () =>
      Promise.all(
        [ValidatingWebhookConfigurations, MutatingWebhookConfigurations].map(async (resource) => {
          const { metadata, webhooks } = await client.get(resource, { name });
          return [metadata.uid, webhooks.map(({ clientConfig }) => clientConfig.caBundle)];
        }),
      );
    const [{ data }, configurations] = [await client.get(Secrets, secret), await readConfigurations()];

    const port = await getFreePort();
    // A short lifetime shortens the wait before the next certificate is served.
    const certificate = { secret, lifetimeMs: 10_000 };
    const reachedAt = { url: `https://127.0.0.1:${port}` };
    const server = new WebhookServer({ client, name, host: '127.0.0.1', port, reachedAt, certificate });
    const here = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } };
    server.validate(ConfigMaps, (map) => [`saw ${map.data?.added}`], here);
    server.mutate(ConfigMaps, (map) => void (map.data = { added: 'the mutation' }), here);
    const stop = new AbortController();
    const running = server.run({ signal: stop.signal });
    onTestFinished(() => (stop.abort(), running));

    await expect
      .poll(async () => (await client.get(Secrets, secret)).data)
      .toEqual({ 'ca.crt': data['ca.crt'], 'tls.crt': data['next.crt'], 'tls.key': data['next.key'] });
    expect(await readConfigurations()).toEqual(configurations);
    const create = () => client.create(ConfigMaps, { metadata: secret }, { dryRun: true }).catch(String);
    await expect.poll(create).toContain('saw the mutation');
  });
});

describe.concurrent.each(releasesWith('writes'))('release %s', (release) => {
  const options = { fieldManager: 'operator' };
  const data = { kept: '1' };

  it("what its createOrUpdate wrote is still the caller's own", async ({ expect }) => {
    const { client } = env;
    const namespace = await restore(client, release, 'writes');
    const write = async (name, content, labels, more) =>
      (
        await createOrUpdate(
          client,
          ConfigMaps,
          { metadata: { namespace, name, labels }, data: content },
          more,
        )
      ).object;
    expect((await write('named', data, {}, options)).data).toEqual(data);
    expect((await write('unnamed', data, { mine: '1' })).data).toEqual(data);
    const emptied = await write('unnamed');
    expect([emptied.data, emptied.metadata.labels]).toEqual([undefined, { edited: '1' }]);

    const variables = ['kept', 'dropped'].map((name) => ({ name, value: '1' }));
    for (const outcome of ['unchanged', 'updated']) {
      const containers = [{ name: 'app', image: 'app', env: variables }];
      expect(
        await createOrUpdate(client, Deployments, buildDeployment(namespace, { containers })),
      ).toMatchObject({
        outcome,
        object: { spec: { template: { spec: { containers } } } },
      });
      variables.pop();
    }
  });

  it('what it applied is updated and pruned', async ({ expect }) => {
    const { client } = env;
    const namespace = await restore(client, release, 'writes');
    const secret = (name) => ({ metadata: { namespace, name }, stringData: data });
    const children = childrenOf(
      client,
      ConfigMaps,
      await client.get(ConfigMaps, { namespace, name: 'owner' }),
      options,
    );
    const results = [
      await apply(client, Secrets, secret('applied'), options),
      await children.apply(Secrets, secret('wanted')),
    ];
    for (const { object } of results) expect(object.data).toEqual({ kept: btoa('1') });
    expect((await children.prune([Secrets])).map(keyOf)).toEqual([{ namespace, name: 'unwanted' }]);
  });
});
