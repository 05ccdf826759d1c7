import { ConfigMaps, isNotFound, keyOf, Nodes, Pods } from '@keelson/core';
import { buildPod } from '../support/pod.ts';
import { LEDGERS } from './ledgers.ts';
import type { Replica } from './replica.ts';
import { CloneSets, Maintenances, NAMESPACE, POOL_SELECTOR, type World } from './world.ts';

/** Breaks each promise on purpose, to show that its check notices. The operators' probes do the leaking. */
export async function sabotage(world: World, replicas: Replica[]): Promise<void> {
  const { client } = world;
  const podsOf = async (app: string) =>
    (await client.list(Pods, { labelSelector: { matchLabels: { app } } })).items;

  await Promise.all((await podsOf('web')).map((pod) => client.delete(Pods, keyOf(pod))));
  await client.evict({ namespace: NAMESPACE, name: 'db-0' });

  await client.create(Pods, buildPod({ namespace: NAMESPACE, name: 'forgotten', nodeName: 'n0' }));
  await client.create(Maintenances, { metadata: { name: 'n0' }, spec: {} });
  const drained = {
    type: 'Drained',
    status: 'True',
    reason: 'Drained',
    message: '',
    lastTransitionTime: new Date(),
  };
  const body = { status: { conditions: [drained] } };
  await client.patch(Maintenances, { name: 'n0' }, { type: 'merge', body }, { subresource: 'status' });

  for (const node of (await client.list(Nodes, { labelSelector: POOL_SELECTOR })).items)
    await client
      .patch(Nodes, keyOf(node), { type: 'merge', body: { spec: { unschedulable: true } } })
      .catch((error: unknown) => isNotFound(error) || Promise.reject(error));
  for (const key of LEDGERS) await client.patch(ConfigMaps, key, { type: 'merge', body: { data: null } });

  await world.addTaint('n1', 0);
  await client.patch(Nodes, { name: 'n1' }, { type: 'merge', body: { spec: { taints: null } } });

  const { items: sets } = await client.list(CloneSets);
  const ownerReferences = sets.map(({ apiVersion, kind, metadata }) => ({
    apiVersion,
    kind,
    name: metadata?.name,
    uid: metadata?.uid,
  }));
  for (const pod of (await podsOf('clone')).slice(0, 1)) {
    await client.patch(Pods, keyOf(pod), { type: 'merge', body: { metadata: { ownerReferences } } });
  }

  replicas[0]?.kill('SIGUSR2');
  // No pod can ever be scheduled for this set.
  await world.editCloneSet('red', (spec) =>
    Object.assign(spec.template.spec ?? {}, { nodeSelector: { no: 'where' } }),
  );
}
