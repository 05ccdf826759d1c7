// Compiled with exactOptionalPropertyTypes, never run: what Keelson hands out fits what it takes.
import { apply, createOrMutate, createOrRetain, createOrUpdate } from '@keelson/apiclient';
import {
  ConfigMaps,
  type KubeClient,
  type KubeObject,
  type ObjectInput,
  type ObjectKey,
  Pods,
  type Resource,
} from '@keelson/core';
import { defineCustomResource } from '@keelson/crd';
import type { Manager } from '@keelson/runtime';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

declare const client: KubeClient;
declare const cache: Manager['cache'];
declare const key: ObjectKey;
declare const namespaced: boolean;
declare function inspect(object: ObjectInput<KubeObject>): void;

const versions = { v1: { spec: z.object({ size: z.int().default(1) }) } };
const definition = { group: 'example.com', kind: 'Queue', plural: 'queues', versions };
const Queues = defineCustomResource(definition);
const Explicit = defineCustomResource({ ...definition, namespaced: true });
const Global = defineCustomResource({ ...definition, namespaced: false });
const Either = defineCustomResource({ ...definition, namespaced });

const queue = await cache.get(Queues, key);
expectTypeOf(queue.metadata.namespace).toEqualTypeOf<string>();
expectTypeOf((await cache.find(Explicit, key))!.metadata.namespace).toEqualTypeOf<string>();
expectTypeOf((await cache.list(Queues.versions.v1)).items[0]!.metadata.namespace).toEqualTypeOf<string>();
expectTypeOf((await cache.get(Global, key)).metadata.namespace).toEqualTypeOf<string | undefined>();
expectTypeOf((await cache.get(Either, key)).metadata.namespace).toEqualTypeOf<string | undefined>();
await client.update(Queues, queue);

const metadata = { ...key, name: 'x' };
const { namespace, labels } = (await cache.get(Pods, key)).metadata;
await client.create(ConfigMaps, { metadata: { namespace: queue.metadata.namespace, name: 'x' } });
await createOrUpdate(client, ConfigMaps, { metadata: { namespace, labels, name: 'x' } });
await createOrUpdate(client, ConfigMaps, { metadata, data: { a: '1' } });
await createOrUpdate(client, Queues, { metadata });
await createOrRetain(client, ConfigMaps, { metadata });
await createOrMutate(client, ConfigMaps, { metadata }, () => {});
await apply(client, ConfigMaps, { metadata }, { fieldManager: 'test' });
// @ts-expect-error A misspelt field.
await createOrUpdate(client, ConfigMaps, { metadata: { nam: 'x' } });
// @ts-expect-error A field of another kind.
await createOrUpdate(client, ConfigMaps, { metadata, spec: {} });
// @ts-expect-error A string for a number.
await createOrUpdate(client, Queues, { metadata, spec: { size: '1' } });

// Generic code, and a wrapper that looks at what is created, compile.
export const createAny = <T extends KubeObject>(resource: Resource<T>, object: T): Promise<T> =>
  client.create(resource, object);
export const wrapper: Pick<KubeClient, 'create'> = {
  create(resource, object, options) {
    inspect(object);
    console.log(object.metadata?.name);
    return client.create(resource, object, options);
  },
};
