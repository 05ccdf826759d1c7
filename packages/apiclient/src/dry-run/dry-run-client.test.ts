import {
  ConfigMaps,
  defineResource,
  Deployments,
  keyOf,
  KubeError,
  type KubeObject,
  type ListOptions,
  Nodes,
  type Patch,
  Pods,
} from '@keelson/core';
import { describe, expect, test } from 'vitest';
import type { DryRunAction } from './action.ts';
import { createDryRunClient } from './dry-run-client.ts';

const Widgets = defineResource<KubeObject & { spec?: object }>({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  plural: 'widgets',
  namespaced: true,
});
const key = { namespace: 'default', name: 'a' };
const pod = (name: string, more: object = {}, spec: object = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { namespace: 'default', name, ...more },
  spec: { containers: [{ name: 'app', ports: [{ containerPort: 80 }] }], ...spec },
});
const labelled = (app: string | null): Patch => ({ type: 'merge', body: { metadata: { labels: { app } } } });

describe('as a fake', () => {
  test('reads the scale of a built-in workload, and does not guess that of a custom one', async () => {
    const fake = createDryRunClient();
    const scale = { subresource: 'scale' } as const;
    await fake.create(Deployments, { metadata: key, spec: { replicas: 3, selector: {}, template: {} } });
    expect((await fake.get(Deployments, key, scale)).spec).toEqual({ replicas: 3 });
    await expect(fake.get(Widgets, key, scale)).rejects.toMatchObject({ code: 404 });
    await fake.create(Widgets, { metadata: key });
    await expect(fake.get(Widgets, key, scale)).rejects.toThrow('Answer it with a reactor');
  });

  test.for([
    ['GET', '/version', undefined, 404],
    ['GET', '/api/v1/configmaps/a', undefined, 404],
    ['PUT', '/api/v1/namespaces/default/configmaps', {}, 405],
    ['PATCH', '/api/v1/namespaces/default/configmaps/a', {}, 415],
  ] as const)('refuses the raw request %s %s', async ([method, path, body, code]) => {
    await expect(createDryRunClient().request({ method, path, body })).rejects.toMatchObject({ code });
  });

  test.for<[ListOptions, string]>([
    [{}, 'a b c'],
    [{ namespace: 'other' }, 'c'],
    [{ labelSelector: 'app in (web)' }, 'a'],
    [{ fieldSelector: { 'spec.nodeName': 'n=1,2' } }, 'b'],
    [{ fieldSelector: 'spec.nodeName=' }, 'a c'],
    [{ fieldSelector: 'spec.nodeName=0' }, ''],
    [{ fieldSelector: 'spec.hostNetwork==false,metadata.name!=a' }, 'c'],
  ])('%j selects "%s"', async ([options, names]) => {
    const objects = [
      pod('c', { namespace: 'other' }),
      pod('b', {}, { nodeName: 'n=1,2', hostNetwork: true }),
      pod('a', { labels: { app: 'web' } }),
    ];
    const { items } = await createDryRunClient({ objects }).list(Pods, options);
    expect(items.map((item) => keyOf(item).name).join(' ')).toBe(names);
  });

  test('keeps to the rules on existence, versions and UIDs', async () => {
    const client = createDryRunClient({ objects: [pod('a')] });
    const stale = await client.get(Pods, key);
    await client.patch(Pods, key, labelled('web'));
    await Promise.allSettled([
      client.create(Pods, pod('a')),
      client.update(Pods, stale),
      client.evict(key, { preconditions: { uid: 'other' } }),
      client.patch(Pods, { ...key, name: 'b' }, labelled('web')),
      client.delete(Pods, { ...key, name: 'b' }),
      client.patch(Pods, key, { type: 'merge', body: { metadata: { name: 'b' } } }),
    ]);
    expect(client.actions.flatMap(({ error }) => error ?? []).toSorted()).toEqual([
      'AlreadyExists',
      'BadRequest',
      'Conflict',
      'Conflict',
      'NotFound',
      'NotFound',
    ]);
  });

  test('of concurrent creates over a slow getter, one wins', async () => {
    const client = createDryRunClient({
      getter: { handleGetAction: async () => undefined, handleListAction: () => [] },
    });
    const results = await Promise.allSettled([1, 2, 3].map(() => client.create(Pods, pod('a'))));
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });

  test('a delete removes at once, unless it is itself a dry run', async () => {
    const client = createDryRunClient({ objects: [pod('a')] });
    await client.delete(Pods, key, { dryRun: true });
    await client.evict(key, { dryRun: true });
    await client.create(Pods, pod('b'), { dryRun: true });
    await client.patch(Pods, key, labelled('web'), { dryRun: true });
    expect((await client.list(Pods, { labelSelector: '!app' })).items.map(keyOf)).toEqual([key]);
    await client.delete(Pods, key);
    expect((await client.list(Pods)).items).toEqual([]);
  });

  test('a terminating object goes with its last finalizer', async () => {
    const client = createDryRunClient({
      objects: [pod('a', { finalizers: ['example.com/hold'], deletionTimestamp: new Date(0) })],
    });
    await client.patch(Pods, key, { type: 'merge', body: { metadata: { finalizers: [] } } });
    expect((await client.list(Pods)).items).toEqual([]);
  });

  test('a watch sees objects enter and leave its selector, and ends when the client is closed', async () => {
    const client = createDryRunClient({ objects: [pod('a')] });
    const { resourceVersion } = await client.list(Pods);
    for (const app of ['web', 'web', 'db', 'web']) await client.patch(Pods, key, labelled(app));
    await client.patch(
      Pods,
      key,
      { type: 'merge', body: { status: { phase: 'Running' } } },
      { subresource: 'status' },
    );
    await client.evict(key);
    const types: string[] = [];
    const watching = (async () => {
      for await (const { type } of client.watch(Pods, { resourceVersion, labelSelector: 'app=web' })) {
        if (types.push(type) === 5) client.close();
      }
    })();
    await expect(watching).rejects.toThrow('closed');
    expect(types).toEqual(['ADDED', 'DELETED', 'ADDED', 'MODIFIED', 'DELETED']);
  });

  test('an idle watch ends by itself, with a place to resume from', async () => {
    const client = createDryRunClient({ objects: [pod('a')] });
    const events = [];
    for await (const event of client.watch(Pods, { idleTimeoutMs: 3000 })) events.push(event);
    expect(events).toMatchObject([
      { type: 'ADDED' },
      { type: 'BOOKMARK', resourceVersion: (await client.list(Pods)).resourceVersion },
    ]);
  });

  test('custom resources need no setup for typed calls, and "resources" for discovery', async () => {
    const objects = [{ apiVersion: 'example.com/v1', kind: 'Widget', metadata: key, spec: { size: 1 } }];
    expect((await createDryRunClient({ objects }).get(Widgets, key)).spec).toEqual({ size: 1 });
    await expect(
      createDryRunClient({ objects }).request({ method: 'GET', path: '/apis/example.com/v1/widgets' }),
    ).rejects.toThrow('"resources"');
    expect(await createDryRunClient({ resources: [Widgets] }).resourceFor(Widgets)).toEqual(Widgets);
    expect(await createDryRunClient().resourceFor(Deployments)).toEqual(Deployments);
  });

  test('generateName gives each object a name of its own', async () => {
    const client = createDryRunClient();
    const create = () =>
      client.create(ConfigMaps, { metadata: { namespace: 'default', generateName: 'job-' } });
    const names = [keyOf(await create()).name, keyOf(await create()).name];
    expect(new Set(names.filter((name) => name.startsWith('job-'))).size).toBe(2);
  });

  test.for<[object, string]>([
    [{ objects: [{ metadata: key }] }, 'objects[0] needs an apiVersion'],
    [{ objects: [pod('a'), pod('a')] }, 'objects[1], Pod default/a, is given twice'],
    [{ objects: [pod('a', { namespace: undefined })] }, 'needs a metadata.namespace'],
    [{ getter: createDryRunClient() }, 'Wrap a client'],
    [createDryRunClient(), 'takes options'],
    [{ prependReactors: [{}] }, 'must be a function'],
  ])('bad options %# are refused', ([options, message]) => {
    expect(() => createDryRunClient(options)).toThrow(message);
  });

  test('bodies past the limits are refused', async () => {
    const post = (body: string) =>
      createDryRunClient().request({ method: 'POST', path: '/api/v1/nodes', body });
    await expect(post(' '.repeat(4_000_000))).rejects.toMatchObject({ code: 413 });
    await expect(post(`{"a":${'['.repeat(9000)}${']'.repeat(9000)}}`)).rejects.toThrow('nested too deeply');
  });
});

describe('patches', () => {
  test.for<[string, Patch]>([
    ['spec.hostAliases', { type: 'strategic', body: { spec: { hostAliases: [{ ip: '10.0.0.2' }] } } }],
    ['$retainKeys', { type: 'strategic', body: { spec: { $retainKeys: ['containers'] } } }],
    [
      'JavaScript reserves',
      { type: 'json', body: [{ op: 'add', path: '/spec/__proto__', value: { a: 1 } }] },
    ],
  ])('one that needs a server (%s) is marked, not guessed', async ([why, patch]) => {
    const stored = { ...pod('a'), spec: { ...pod('a').spec, hostAliases: [{ ip: '10.0.0.1' }] } };
    const client = createDryRunClient({ objects: [stored] });
    const { spec, metadata } = await client.patch(Pods, key, patch, { fieldManager: 'test' });
    expect(client.actions[0]?.unapplied).toContain(why);
    expect([spec, metadata?.annotations]).toEqual([
      stored.spec,
      { 'apiclient.keelson.dev/unapplied-patches': '1' },
    ]);
  });

  test('an apply may be YAML', async () => {
    const client = createDryRunClient();
    const headers = { 'content-type': 'application/apply-patch+yaml' };
    await client.request({
      method: 'PATCH',
      path: '/api/v1/nodes/n1?fieldManager=test',
      headers,
      body: 'spec:\n  unschedulable: true',
    });
    expect((await client.get(Nodes, { name: 'n1' })).spec).toEqual({ unschedulable: true });
  });

  test('YAML whose aliases stand for a huge value is refused', async () => {
    const levels = Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`);
    const request = createDryRunClient().request({
      method: 'PATCH',
      path: '/api/v1/nodes/n1?fieldManager=test',
      headers: { 'content-type': 'application/apply-patch+yaml' },
      body: [`l0: &l0 ${'x'.repeat(100)}`, ...levels].join('\n'),
    });
    await expect(request).rejects.toMatchObject({ code: 400 });
  });

  test('a key named __proto__ stays a key', async () => {
    const client = createDryRunClient();
    await client.create(ConfigMaps, { metadata: key });
    const { data } = await client.patch(ConfigMaps, key, {
      type: 'merge',
      body: JSON.parse('{"data":{"__proto__":"x"}}'),
    });
    expect(Object.entries(data ?? {})).toEqual([['__proto__', 'x']]);
  });

  test('a custom resource takes no strategic patch', async () => {
    const client = createDryRunClient();
    await client.create(Widgets, { metadata: key });
    await expect(client.patch(Widgets, key, { type: 'strategic', body: {} })).rejects.toMatchObject({
      code: 415,
    });
  });
});

describe('reactors', () => {
  test('come before and after the getter', async () => {
    const answer = (by: string, names: string) => (action: DryRunAction) =>
      names.includes(action.name ?? '')
        ? { metadata: { ...key, name: action.name ?? '', labels: { by } } }
        : undefined;
    const client = createDryRunClient({
      prependReactors: [answer('first', 'a')],
      getter: { handleGetAction: answer('getter', 'ab'), handleListAction: () => undefined },
      appendReactors: [answer('last', 'abc')],
    });
    const pods = await Promise.all(['a', 'b', 'c'].map((name) => client.get(Pods, { ...key, name })));
    expect(pods.map(({ metadata }) => metadata?.labels?.['by'])).toEqual(['first', 'getter', 'last']);
  });

  test('an error reaches the caller as it is, and the write is not remembered', async () => {
    const refusal = new KubeError({ code: 429 });
    const client = createDryRunClient({
      objects: [pod('a')],
      prependReactors: [
        ({ subresource }) => (subresource === 'eviction' ? Promise.reject(refusal) : undefined),
      ],
    });
    await expect(client.evict(key)).rejects.toBe(refusal);
    expect(client.actions).toMatchObject([
      { verb: 'create', resource: Pods, ...key, error: 'TooManyRequests' },
    ]);
    expect((await client.list(Pods)).items).toHaveLength(1);
  });

  test('an appended one answers what the dry run cannot', async () => {
    const client = createDryRunClient({
      objects: [pod('a')],
      appendReactors: [({ verb, subresource }) => `${verb} ${subresource}`],
    });
    const textOf = async (method: 'GET' | 'POST', tail: string) =>
      (await client.request({ method, path: `/api/v1/namespaces/default/pods/a/${tail}`, body: {} })).text;
    expect([
      await textOf('GET', 'log'),
      await textOf('GET', 'proxy/ping'),
      await textOf('POST', 'binding'),
    ]).toEqual(['get log', 'connect proxy/ping', 'create binding']);
  });
});
