import { apply, childrenOf, createOrRetain, createOrUpdate } from '@keelson/apiclient';
import { ConfigMaps, Deployments, editObject, Namespaces, Secrets } from '@keelson/core';
import { buildDeployment } from '../../apiclient/fixtures.ts';
import { type Capture, read } from './scene.ts';

/** Objects from each way of writing, whose `managedFields` say what is their writer's own. */
export const captureWrites: Capture = async (client, namespace) => {
  await client.create(Namespaces, { metadata: { name: namespace } });
  const key = (name: string): { namespace: string; name: string } => ({ namespace, name });
  const data = { kept: '1', dropped: '1' };
  const options = { fieldManager: 'operator' };

  const { object } = await createOrUpdate(client, ConfigMaps, {
    metadata: { ...key('unnamed'), labels: { mine: '1' } },
    data,
  });
  await editObject(client, ConfigMaps, object, ({ metadata }) =>
    Object.assign(metadata?.labels ?? {}, { edited: '1' }),
  );
  await createOrUpdate(client, ConfigMaps, { metadata: key('named'), data }, options);
  await apply(client, Secrets, { metadata: key('applied'), stringData: data }, options);
  const env = Object.entries(data).map(([name, value]) => ({ name, value }));
  await createOrUpdate(
    client,
    Deployments,
    buildDeployment(namespace, { containers: [{ name: 'app', image: 'app', env }] }),
  );

  const { object: owner } = await createOrRetain(client, ConfigMaps, { metadata: key('owner') });
  const children = childrenOf(client, ConfigMaps, owner, options);
  for (const name of ['wanted', 'unwanted'])
    await children.apply(Secrets, { metadata: { name }, stringData: data });
  return read(client, namespace, [Secrets, Deployments, ConfigMaps]);
};
