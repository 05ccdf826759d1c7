import { apply, createDryRunClient, createOrUpdate } from '@keelson/apiclient';
import { crdFor, defineCustomResource } from '@keelson/crd';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { useTestEnv } from '../support/test-env.ts';

const spec = z.object({
  secretName: z.string(),
  replicas: z.int().default(1),
  limits: z.object({ depth: z.int().default(100) }).prefault({}),
  users: z.array(z.object({ role: z.string().default('reader') })).optional(),
});
const names = { group: 'example.com', kind: 'Queue', plural: 'queues' };
const Queues = defineCustomResource({ ...names, versions: { v1: { spec } } });
const env = useTestEnv({ crds: [crdFor(Queues)] });
const metadata = { namespace: 'default', name: 'a' };

it("the fake fills in a custom resource's defaults as the API server does", async () => {
  async function play(client) {
    const given = { metadata, spec: { secretName: 's', users: [{}] } };
    const merge = (spec) => client.patch(Queues, metadata, { type: 'merge', body: { spec } });
    const other = { ...given, metadata: { ...metadata, name: 'b' } };
    return [
      (await client.create(Queues, given)).spec,
      (await createOrUpdate(client, Queues, given)).outcome,
      (await merge({ replicas: 3 })).spec,
      (await merge({ replicas: null })).spec,
      (await apply(client, Queues, other, { fieldManager: 'test' })).object.spec,
      (await apply(client, Queues, other, { fieldManager: 'test' })).outcome,
    ];
  }
  expect(await play(createDryRunClient())).toEqual(await play(env.client));
});

it('the fake defaults the objects that it starts with, and neither prunes nor validates', async () => {
  const object = {
    apiVersion: Queues.apiVersion,
    kind: 'Queue',
    metadata,
    spec: { secretName: 's', newer: 1 },
  };
  const fake = createDryRunClient({ resources: [Queues], objects: [object] });
  expect((await fake.get(Queues, metadata)).spec).toMatchObject({ replicas: 1, newer: 1 });
  const invalid = { metadata: { ...metadata, name: 'b' }, spec: { secretName: 5 } };
  expect((await fake.create(Queues, invalid)).spec).toEqual(invalid.spec);
});
