import assert from 'node:assert/strict';
import {
  apply,
  ClientBackedDryRunGetter,
  createDryRunClient,
  createOrMutate,
  createOrRetain,
  createOrUpdate,
  getDefaultDryRunClientOptions,
  patchNode,
  waitFor,
} from '@keelson/apiclient';
import { doItSlowly, getActivePods, sortActivePods } from '@keelson/cloneset-utils';
import { ControllerRefManager, isControlledBy } from '@keelson/controller-ref';
import {
  ConfigMaps,
  createClient,
  createClientFromTransport,
  getIfExists,
  isNotFound,
  KubeError,
  type KubeConfigLike,
  Nodes,
  Pods,
  Secrets,
  type Transport,
} from '@keelson/core';
import {
  addOrUpdateConditionsOnNode,
  addOrUpdateTaintOnNode,
  getNodeCondition,
  removeConditionFromNode,
  removeTaintOffNode,
  taintExists,
  updateNodeTaints,
} from '@keelson/nodeops';
import { addNode, type Program } from './cluster.ts';

export const idempotentWrites: Program = async ({ as, admin, namespace }) => {
  const key = { namespace, name: 'settings' };
  const withSize = (size: string) => ({ metadata: key, data: { size } });
  const waiting = waitFor(as('waitFor').client, ConfigMaps, key, (map) => map?.data?.['size'] === '3');
  const { client } = as('createOrUpdate');
  const results = [
    await createOrUpdate(client, ConfigMaps, withSize('1')),
    await createOrUpdate(client, ConfigMaps, withSize('1')),
    await createOrUpdate(client, ConfigMaps, withSize('2')),
    await createOrRetain(as('createOrRetain').client, ConfigMaps, withSize('9')),
    await createOrMutate(client, ConfigMaps, withSize('9'), (map) => void (map.data = { size: '3' })),
    await apply(as('apply').client, ConfigMaps, withSize('3'), { fieldManager: 'program' }),
  ];
  assert.deepEqual(results.slice(0, 5).map(({ outcome }) => outcome), ['created', 'unchanged', 'updated', 'unchanged', 'updated']);
  await waiting;
  await apply(as('apply').client, ConfigMaps, withSize('4'), { fieldManager: 'program', force: true });
  for (const word of ['one', 'two'])
    await apply(as('apply').client, Secrets, { metadata: key, stringData: { word } }, { fieldManager: 'program' });
  assert.deepEqual((await admin.get(Secrets, key)).data, { word: btoa('two') });

  let log = '';
  const getter = await ClientBackedDryRunGetter.fromKubeconfig(as('dryRun').kubeconfigPath);
  const dryRun = createDryRunClient(getDefaultDryRunClientOptions(getter, { write: (text) => (log += text) }));
  assert.equal((await createOrUpdate(dryRun, ConfigMaps, withSize('5'))).outcome, 'updated');
  assert.match(log, /settings/);
  assert.deepEqual((await admin.get(ConfigMaps, key)).data, { size: '4' });
};

export const taintsAndConditions: Program = async (cluster) => {
  const name = await addNode(cluster, 'a');
  const taint = { key: 'example.com/repair', effect: 'NoSchedule' };
  const { client } = cluster.as('patchNodes');
  assert.ok(taintExists((await addOrUpdateTaintOnNode(client, name, taint)).node?.spec?.taints, taint));
  assert.equal((await removeTaintOffNode(client, name, taint)).changed, true);
  assert.equal((await patchNode(client, name, (node) => void (node.metadata!.labels!['tier'] = 'a'))).changed, true);
  const node = await client.get(Nodes, { name });
  const tainted = { ...node, spec: { ...node.spec, taints: [taint] } };
  assert.equal((await updateNodeTaints(cluster.as('updateNodes').client, name, node, tainted)).changed, true);

  const reporter = cluster.as('nodeConditions').client;
  await addOrUpdateConditionsOnNode(reporter, name, { type: 'Repairing', status: 'True' });
  assert.equal((await getNodeCondition(reporter, name, 'Repairing'))?.status, 'True');
  assert.equal((await removeConditionFromNode(reporter, name, 'Repairing')).changed, true);
};

export const claimPods: Program = async ({ as, admin, namespace }) => {
  const controller = await admin.create(ConfigMaps, { metadata: { namespace, name: 'owner' } });
  const spec = { containers: [{ name: 'app', image: 'app' }], schedulingGates: [{ name: 'example.com/held' }] };
  await doItSlowly(3, 1, (index) => admin.create(Pods, { metadata: { namespace, name: `pod-${index}`, labels: { app: 'web' } }, spec }));
  const pods = sortActivePods({ pods: await getActivePods(as('getActivePods').client, { namespace }) });
  const manager = new ControllerRefManager({
    client: as('claim').client,
    resource: Pods,
    controller,
    controllerResource: ConfigMaps,
    selector: 'app=web',
  });
  const claimed = await manager.claim(pods);
  assert.deepEqual(claimed.map((pod) => isControlledBy(pod, controller)), [true, true, true]);
  assert.equal(isControlledBy((await manager.release(claimed[0]!))!, controller), false);
};

export const ownImplementations: Program = async ({ as, namespace }) => {
  const key = { namespace, name: 'absent' };
  const { kubeConfig } = as('dryRun');
  const own: KubeConfigLike = {
    getCurrentCluster: () => kubeConfig.getCurrentCluster(),
    applyToHTTPSOptions: (options) => kubeConfig.applyToHTTPSOptions(options),
  };
  await assert.rejects(createClient(own).get(ConfigMaps, key), isNotFound);

  const transport: Transport = {
    send: async ({ path }) => ({ status: 200, headers: {}, body: JSON.stringify({ data: { path } }) }),
    stream: () => Promise.reject(new Error('This transport cannot watch.')),
    close() {},
  };
  const { data } = await createClientFromTransport(transport).get(ConfigMaps, key);
  assert.deepEqual(data, { path: `/api/v1/namespaces/${namespace}/configmaps/absent` });

  const fake = { get: () => Promise.reject(new KubeError({ code: 404 })) };
  assert.equal(await getIfExists(fake, ConfigMaps, key), undefined);
};
