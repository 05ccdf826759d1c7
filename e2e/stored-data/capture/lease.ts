import { Leases, Namespaces } from '@keelson/core';
import { LeaderElector } from '@keelson/runtime';
import { type Capture, read } from './scene.ts';

/** One Lease that its leader gave up, and one that is still held. */
export const captureLease: Capture = async (client, namespace) => {
  await client.create(Namespaces, { metadata: { name: namespace } });
  const timing = { leaseDurationMs: 3000, renewDeadlineMs: 2000, retryPeriodMs: 500 };
  const lead = (name: string, work: () => unknown): Promise<void> =>
    new LeaderElector(client, { namespace, name, identity: 'old', ...timing }).run(work);
  let objects: object[] = [];
  await lead('released', () => {});
  await lead('held', async () => (objects = await read(client, namespace, [Leases])));
  return objects;
};
