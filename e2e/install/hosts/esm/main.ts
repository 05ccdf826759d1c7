// An ESM operator with client-node's informer, which installs Keelson from git.
import assert from 'node:assert/strict';
import { CoreV1Api, type ListWatch, makeInformer, type V1Pod } from '@kubernetes/client-node';
import { sortActivePods } from 'keelson/cloneset-utils';
import { createClient, editObject, loadKubeConfig, makeApiClient, Pods } from 'keelson/core';
import { drainNode } from 'keelson/drain';

// The namespace, and a node of the same name with pods on it.
const namespace = process.env.SUBJECT!;
const kubeConfig = await loadKubeConfig();
const client = createClient(kubeConfig);
const api = await makeApiClient(client, CoreV1Api);

// Before 1.4, its type leaves out the cache that it has.
const informer = makeInformer<V1Pod>(kubeConfig, `/api/v1/namespaces/${namespace}/pods`, () =>
  api.listNamespacedPod({ namespace }),
) as ListWatch<V1Pod>;
const updated = new Promise<V1Pod>((resolve) => informer.on('update', resolve));
informer.on('error', (error: unknown) => assert.equal((error as Error).name, 'AbortError'));
await informer.start();

const annotate = (pod: V1Pod, by: string) =>
  editObject(client, Pods, pod, ({ metadata }) => void (metadata!.annotations = { by }));
await annotate(informer.list()[0]!, 'list');
// A listed pod has Dates, and a watched one has strings.
assert.equal((await annotate(await updated, 'watch')).object.metadata?.annotations?.by, 'watch');
assert.equal(sortActivePods({ pods: informer.list() }).length, 2);
await informer.stop();

// @ts-expect-error If this passed, the types would have decayed to any.
const drained: string = (await drainNode(client, namespace, { force: true })).drained;
assert.equal(drained, true);
