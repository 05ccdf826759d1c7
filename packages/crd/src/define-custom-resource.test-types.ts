import type { KubeClient, Resource } from '@keelson/core';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import * as v from 'valibot';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import { type Condition, crdFor, defineCustomResource, immutable, type ObjectOf, rule } from './index.ts';

declare const client: KubeClient;
const names = { group: 'example.com', kind: 'Website', plural: 'websites' };
const metadata = { namespace: 'default', name: 'shop' };

const Websites = defineCustomResource({
  ...names,
  storage: 'v1',
  versions: {
    v1alpha1: { spec: toStandardJsonSchema(v.object({ size: v.optional(v.number(), 1) })) },
    v1beta1: { spec: type({ count: 'number = 1' }), conditions: true },
    v1: {
      spec: z.object({
        image: z.string().meta(immutable()),
        replicas: z.int().default(1).meta(rule('self < 9')),
      }),
      status: z.object({ url: z.string().optional() }),
      conditions: true,
      columns: [{ name: 'Image', jsonPath: '.spec.image' }],
    },
  },
});
crdFor(Websites);
expectTypeOf(Websites).toExtend<Resource>();

const created = await client.create(Websites, { metadata, spec: { image: 'nginx' } });
expectTypeOf(created).toEqualTypeOf<ObjectOf<typeof Websites>>();
expectTypeOf(created.spec).toEqualTypeOf<{ image: string; replicas: number }>();
expectTypeOf(created.status?.conditions).toEqualTypeOf<Condition[] | undefined>();
expectTypeOf(created.status?.url).toEqualTypeOf<string | undefined>();
await client.update(Websites, created);

// @ts-expect-error: image is required
await client.create(Websites, { metadata, spec: {} });
// @ts-expect-error: spec is required
await client.create(Websites, { metadata });

const { v1alpha1, v1beta1 } = Websites.versions;
expectTypeOf((await client.create(v1alpha1, { metadata })).spec.size).toEqualTypeOf<number>();
expectTypeOf(v1beta1.parse({ spec: {} }).spec.count).toEqualTypeOf<number>();
expectTypeOf(v1alpha1.parse({})).not.toHaveProperty('status');

const Single = defineCustomResource({ ...names, versions: { v1: { spec: z.object({ a: z.string() }) } } });
expectTypeOf(Single.parse({ spec: { a: '' } }).spec.a).toEqualTypeOf<string>();

// @ts-expect-error: no such version
defineCustomResource({ ...names, storage: 'v2', versions: { v1: { spec: z.object({}) } } });
