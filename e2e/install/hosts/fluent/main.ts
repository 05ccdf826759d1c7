// An operator on kubernetes-fluent-client, as Pepr modules are, with objects from kubernetes-models.
import assert from 'node:assert/strict';
import { childrenOf, createOrUpdate } from '@keelson/apiclient';
import { isRunningAndReady, sortActivePods } from '@keelson/cloneset-utils';
import { isControlledBy, setControllerReference } from '@keelson/controller-ref';
import {
  ConfigMaps,
  connect,
  Deployments,
  isNotFound,
  keyOf,
  NetworkPolicies,
  Pods,
  retryOnConflict,
  toWire,
} from '@keelson/core';
import { drainNode } from '@keelson/drain';
import { K8s, kind } from 'kubernetes-fluent-client';
import { Deployment } from 'kubernetes-models/apps/v1';
import { NetworkPolicy } from 'kubernetes-models/networking.k8s.io/v1';
import { ConfigMap, Pod } from 'kubernetes-models/v1';

// The namespace, and a node of the same name with pods on it.
const namespace = process.env.SUBJECT!;
const client = await connect();
const metadata = { namespace, name: 'web' };
const labels = { app: 'web' };

const stale = await K8s(kind.ConfigMap).Create({ metadata });
const live = await K8s(kind.ConfigMap).Apply({ metadata, data: { a: '1' } });
const versions = [stale, live].map((map) => map.metadata!.resourceVersion);
await retryOnConflict(() =>
  K8s(kind.ConfigMap, metadata).Patch([
    { op: 'replace', path: '/metadata/resourceVersion', value: versions.shift() },
  ]),
);
assert.deepEqual(versions, []);
assert.equal(await K8s(kind.ConfigMap).InNamespace(namespace).Get('absent').catch(isNotFound), true);

const owner = new ConfigMap(toWire(ConfigMaps, live));
const container = { name: 'app', image: 'app', resources: { limits: { cpu: 1 } } };
const template = { metadata: { labels }, spec: { containers: [container] } };
const deployment = new Deployment({ metadata, spec: { selector: { matchLabels: labels }, template } });
setControllerReference(owner, deployment, ConfigMaps);
assert.equal(isControlledBy(deployment, owner), true);
await client.create(Deployments, deployment);
assert.equal((await createOrUpdate(client, Deployments, deployment)).outcome, 'unchanged');

const ingress = [{ from: [{ podSelector: { matchLabels: labels } }] }];
const children = childrenOf(client, ConfigMaps, owner, { fieldManager: 'host' });
const { object } = await children.apply(
  NetworkPolicies,
  new NetworkPolicy({ metadata, spec: { podSelector: {}, ingress } }),
);
// Without toWire, the other client would send `_from`, which the server does not know.
const spec = toWire(NetworkPolicies, object)['spec'] as kind.NetworkPolicy['spec'];
const copy = await K8s(kind.NetworkPolicy).Create({ metadata: { namespace, name: 'copy' }, spec });
assert.deepEqual(copy.spec?.ingress, ingress);

const pods = (await client.list(Pods, { namespace })).items.map((pod) => new Pod(toWire(Pods, pod)));
const sorted: Pod[] = sortActivePods({ pods });
assert.deepEqual(sorted.map((pod) => keyOf(pod).name).sort(), ['a', 'b']);
assert.equal(typeof isRunningAndReady(pods[0]!), 'boolean');

assert.equal((await drainNode(client, namespace, { force: true })).drained, true);
