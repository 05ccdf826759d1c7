import * as apiclient from '@keelson/apiclient';
import { getActivePods } from '@keelson/cloneset-utils';
import { ControllerRefManager } from '@keelson/controller-ref';
import { editObject, getIfExists, listWatch, Pods } from '@keelson/core';
import * as drain from '@keelson/drain';
import * as nodeops from '@keelson/nodeops';
import { addFinalizer, Manager } from '@keelson/runtime';
import { CoreV1Api, KubeConfig, KubernetesObjectApi } from '@kubernetes/client-node';
import { expect, it } from 'vitest';

const key = { namespace: 'default', name: 'a' };
const pod = { metadata: { ...key, uid: '1' } };
const kubeConfig = new KubeConfig();
kubeConfig.loadFromClusterAndUser({ name: 'a', server: 'https://127.0.0.1:1' }, { name: 'a' });
const WRONG = [
  kubeConfig.makeApiClient(CoreV1Api),
  KubernetesObjectApi.makeApiClient(kubeConfig),
  kubeConfig,
  Promise.resolve(),
];

it.for(
  Object.entries({
    editObject: (client) => editObject(client, Pods, key, () => {}),
    getIfExists: (client) => getIfExists(client, Pods, key),
    listWatch: (client) => listWatch(client, Pods).next(),
    getActivePods: (client) => getActivePods(client, { namespace: 'default' }),
    ControllerRefManager: (client) =>
      new ControllerRefManager({
        client,
        resource: Pods,
        controller: pod,
        controllerResource: Pods,
        selector: 'a',
      }),
    addOrUpdateTaintOnNode: (client) =>
      nodeops.addOrUpdateTaintOnNode(client, 'a', { key: 'a', effect: 'NoSchedule' }),
    addOrUpdateConditionsOnNode: (client) =>
      nodeops.addOrUpdateConditionsOnNode(client, 'a', { type: 'A', status: 'True' }),
    getNodeCondition: (client) => nodeops.getNodeCondition(client, 'a', 'Ready'),
    createOrUpdate: (client) => apiclient.createOrUpdate(client, Pods, pod),
    apply: (client) => apiclient.apply(client, Pods, pod, { fieldManager: 'a' }),
    childrenOf: (client) => apiclient.childrenOf(client, Pods, pod, { fieldManager: 'a' }).prune(Pods),
    patchNode: (client) => apiclient.patchNode(client, 'a', () => {}),
    waitFor: (client) => apiclient.waitFor(client, Pods, key, apiclient.isDeleted),
    cordonNode: (client) => drain.cordonNode(client, 'a'),
    uncordonNode: (client) => drain.uncordonNode(client, 'a'),
    drainNode: (client) => drain.drainNode(client, 'a'),
    drainStep: (client) => drain.drainStep(client, 'a'),
    drainNodes: (client) => drain.drainNodes(client, ['a']),
    planDrain: (client) => drain.planDrain(client, 'a'),
    planDrains: (client) => drain.planDrains(client, ['a']),
    addFinalizer: (client) => addFinalizer(client, Pods, pod, 'example.com/a'),
    Manager: (client) => new Manager({ client }),
  }),
)('%s names createClient when it is given something else', { timeout: 10_000 }, async ([, call]) => {
  for (const client of WRONG) await expect(async () => call(client)).rejects.toThrow('createClient');
});
