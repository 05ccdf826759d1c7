// Compiled, never run. Each `@ts-expect-error` is a program that must not compile.
import {
  cloneObject,
  ConfigMaps,
  Deployments,
  type KubeClient,
  keyOf,
  metadataOf,
  type ObjectKey,
  Nodes,
  Pods,
  type Reader,
  Secrets,
  Services,
} from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';
import {
  allOf,
  anyOf,
  cacheOver,
  type CacheReader,
  generationChanged,
  Informer,
  labelsChanged,
  type Manager,
  type Predicate,
  withFinalizer,
} from './index.ts';

declare const manager: Manager;
declare const client: KubeClient;
declare const key: ObjectKey;
declare function expectType<T>(value: T): void;
const reconcile = (): void => {};

// What `cache` returns has an identity.
const pod = await manager.cache.get(Pods, key);
expectType<string>(pod.metadata.name);
expectType<string>(pod.metadata.uid);
expectType<string | undefined>(pod.metadata.labels?.['app']);
expectType<V1Pod>(pod);
expectType<string[]>(
  (await manager.cache.list(Pods, { ownerUid: 'a' })).items.map(({ metadata }) => metadata.name),
);
// @ts-expect-error It may not exist.
expectType<string>((await manager.cache.find(Pods, key)).metadata.name);
expectType<string>(pod.metadata.namespace);
// @ts-expect-error A cluster-scoped object has no namespace.
expectType<string>((await manager.cache.get(Nodes, key)).metadata.namespace);
// @ts-expect-error Only the metadata is cached.
expectType<unknown>((await manager.cache.get(metadataOf(Secrets), key)).data);
expectType<CacheReader>(manager.cache);
expectType<Reader>(manager.cache);
expectType<Pick<Manager, 'cache' | 'reader'>>({ cache: cacheOver(client), reader: cacheOver(client) });

// The steps of a finalizer get the type that was passed in.
await withFinalizer(client, Pods, pod, 'example.com/a', {
  apply: ({ metadata }) => expectType<string>(metadata.uid),
  cleanUp: ({ metadata }) => expectType<string>(metadata.name),
});

// An informer's objects are read-only, and a copy is not.
const [frozen] = manager.informerFor(Pods).list();
if (frozen?.spec) {
  // @ts-expect-error It is shared.
  frozen.spec.nodeName = 'a';
  cloneObject(frozen.spec).nodeName = 'a';
}

manager.addController({
  name: 'typed',
  for: Deployments,
  predicate: allOf(anyOf(generationChanged, labelsChanged), ({ object }) => object.spec?.paused !== true),
  owns: [
    ConfigMaps,
    { resource: Pods, optional: true, predicate: ({ object }) => object.status?.phase === 'Running' },
    { resource: Services, labelSelector: 'app', predicate: ({ object }) => object.spec?.type === 'NodePort' },
  ],
  watches: [
    { resource: metadataOf(Secrets), map: (secret) => [keyOf(secret)] },
    { informer: new Informer(client, Pods), map: ({ spec }) => [{ name: spec?.nodeName ?? '' }] },
  ],
  reconcile: ({ name }, { logger }) => logger.info({}, name),
});
manager.addController({
  name: 'either',
  for: Pods,
  predicate: anyOf(generationChanged, labelsChanged),
  reconcile,
});
manager.addController({
  name: 'a',
  for: Pods,
  // @ts-expect-error A Service has no phase.
  owns: [{ resource: Services, predicate: (e) => !e.object.status?.phase }],
  reconcile,
});
// @ts-expect-error A watch needs a map.
manager.addController({ name: 'b', for: Pods, watches: [{ resource: Secrets }], reconcile });
// @ts-expect-error A predicate returns a boolean.
anyOf(generationChanged, () => 'yes');
const isRunning: Predicate<V1Pod> = ({ object }) => object.status?.phase === 'Running';
expectType<Predicate<V1Pod>>(anyOf(labelsChanged, isRunning));
const either = anyOf(generationChanged, labelsChanged);
manager.addController({ name: 'kept', for: Pods, predicate: either, reconcile });
const both = allOf(labelsChanged, isRunning);
manager.addController({ name: 'both', for: Pods, predicate: both, reconcile });

// The key of a namespaced kind has a namespace.
manager.addController({
  name: 'pods',
  for: Pods,
  reconcile: ({ namespace }) => expectType<string>(namespace),
});
manager.addController({
  name: 'nodes',
  for: Nodes,
  // @ts-expect-error A node's has none.
  reconcile: ({ namespace }) => expectType<string>(namespace),
});
