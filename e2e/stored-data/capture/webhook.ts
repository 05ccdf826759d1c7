import { mock } from 'node:test';
import {
  ConfigMaps,
  MutatingWebhookConfigurations,
  Namespaces,
  Secrets,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { getFreePort } from '@keelson/testenv';
import { WebhookServer } from '@keelson/webhook';
import { type Capture, read, readDuring } from './scene.ts';

const YEAR_MS = 365 * 86_400_000;

/** A Secret whose next certificate is trusted and not yet served, with the configurations that trust it. */
export const captureWebhook: Capture = async (client, namespace) => {
  await client.create(Namespaces, { metadata: { name: namespace } });
  const port = await getFreePort();
  const here = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } } };
  const now = Date.now;
  let objects: object[] = [];
  // The second start finds a renewal due. Both certificates last for years, so the fixture does too.
  for (const yearsAgo of [14.5, 1]) {
    const clock = mock.method(Date, 'now', () => now() - yearsAgo * YEAR_MS);
    const server = new WebhookServer({
      client,
      name: namespace,
      host: '127.0.0.1',
      port,
      reachedAt: { url: `https://127.0.0.1:${port}` },
      certificate: { secret: { namespace, name: 'certificate' }, lifetimeMs: 20 * YEAR_MS },
    });
    server.validate(ConfigMaps, () => [], here);
    server.mutate(ConfigMaps, () => {}, here);
    objects = await readDuring(
      (signal) => server.run({ signal }),
      async () => {
        await server.ready();
        return read(client, namespace, [
          Secrets,
          ValidatingWebhookConfigurations,
          MutatingWebhookConfigurations,
        ]);
      },
    );
    clock.mock.restore();
  }
  return objects;
};
