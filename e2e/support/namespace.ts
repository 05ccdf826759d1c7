import { keyOf, type KubeClient, Namespaces } from '@keelson/core';

/** Creates a namespace that no other test uses, and resolves to its name. */
export async function createNamespace(client: Pick<KubeClient, 'create'>, prefix = 'test'): Promise<string> {
  return keyOf(await client.create(Namespaces, { metadata: { generateName: `${prefix}-` } })).name;
}
