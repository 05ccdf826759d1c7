// A CommonJS operator on client-node 0.22, tested with Jest's default settings.
import { createDryRunClient, createOrUpdate } from '@keelson/apiclient';
import { ScaleExpectations } from '@keelson/cloneset-utils';
import { setControllerReference } from '@keelson/controller-ref';
import {
  ConfigMaps,
  connect,
  createClient,
  isAlreadyExists,
  isNotFound,
  type KubeClient,
  loadKubeConfig,
  makeApiClient,
  retryOnConflict,
} from '@keelson/core';
import { drainNode } from '@keelson/drain';
import { addOrUpdateTaintOnNode } from '@keelson/nodeops';
import { Manager } from '@keelson/runtime';
import { CoreV1Api, KubeConfig, type V1ConfigMap } from '@kubernetes/client-node';

// The namespace, and a node of the same name with pods on it.
const namespace = process.env.SUBJECT!;
const kubeConfig = new KubeConfig();
kubeConfig.loadFromFile(process.env.KUBECONFIG!);
const api = kubeConfig.makeApiClient(CoreV1Api);
const client = createClient(kubeConfig);

test.each(['crd', 'hvpa', 'testenv', 'webhook'])('%s loads', (name) => {
  expect(Object.keys(require(`@keelson/${name}`))).not.toEqual([]);
});

test("the helpers work on the host's KubeConfig and objects", async () => {
  const { body: owner } = await api.createNamespacedConfigMap(namespace, { metadata: { name: 'owner' } });
  const child: V1ConfigMap = { metadata: { namespace, name: 'child' } };
  setControllerReference(owner, child, ConfigMaps);
  const outcomes = [
    await createOrUpdate(client, ConfigMaps, child),
    await createOrUpdate(client, ConfigMaps, child),
  ];
  expect(outcomes.map(({ outcome }) => outcome)).toEqual(['created', 'unchanged']);
  const taint = { key: 'example.com/slow', effect: 'NoSchedule' };
  expect(await addOrUpdateTaintOnNode(client, namespace, taint)).toMatchObject({ changed: true });
  expect(await drainNode(await connect(), namespace, { force: true })).toMatchObject({ drained: true });
});

test("the host's errors are understood", async () => {
  const create = () => api.createNamespacedConfigMap(namespace, { metadata: { name: 'busy' } });
  const { body: stale } = await create();
  const { body: live } = await api.replaceNamespacedConfigMap('busy', namespace, {
    ...stale,
    data: { a: '1' },
  });
  const copies = [stale, live];
  await retryOnConflict(() => api.replaceNamespacedConfigMap('busy', namespace, copies.shift()!));
  expect(copies).toEqual([]);

  const expectations = new ScaleExpectations();
  expect(await expectations.track('set', 'create', 'busy', create).catch(isAlreadyExists)).toBe(true);
  expect(expectations.check('set').satisfied).toBe(true);
  expect(await api.readNamespacedConfigMap('absent', namespace).catch(isNotFound)).toBe(true);
});

test('a mistake is named', async () => {
  await expect(drainNode(api as unknown as KubeClient, namespace)).rejects.toThrow(/CoreV1Api.*createClient/);
  await expect(loadKubeConfig()).rejects.toThrow('needs @kubernetes/client-node 1 or later');
  await expect(makeApiClient(client, CoreV1Api)).rejects.toThrow('needs @kubernetes/client-node 1 or later');
});

test('a manager reconciles on the fake client', async () => {
  const objects = [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: 'a' } }];
  const manager = new Manager({ client: createDryRunClient({ objects }) });
  const stop = new AbortController();
  const reconcile = jest.fn(() => stop.abort());
  manager.addController({ name: 'maps', for: ConfigMaps, reconcile });
  await manager.run({ signal: stop.signal });
  expect(reconcile).toHaveBeenCalledWith({ namespace, name: 'a' }, expect.anything());
});
