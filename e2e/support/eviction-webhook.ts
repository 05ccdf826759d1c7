import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { ValidatingWebhookConfigurations } from '@keelson/core';
import { Authority } from '../../packages/testenv/src/access/certificates.ts';
import { until } from './until.ts';

/**
 * Registers a webhook for the evictions in the namespace of `guardedPod`, and resolves once it denies that pod's.
 * `review` gets each admission request, and returns the status of a denial, or nothing to allow it.
 */
export async function startEvictionWebhook(client, guardedPod, review) {
  async function answer(request, reply) {
    const { apiVersion, kind, request: admission } = await json(request);
    const status = await review(admission);
    reply.setHeader('content-type', 'application/json');
    reply.end(
      JSON.stringify({ apiVersion, kind, response: { uid: admission.uid, allowed: !status, status } }),
    );
  }

  const { namespace } = guardedPod;
  const authority = new Authority();
  const server = createServer(authority.issueServer(), (request, reply) => void answer(request, reply));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await client.create(ValidatingWebhookConfigurations, {
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'evictions.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'NoneOnDryRun',
        clientConfig: { url: `https://127.0.0.1:${server.address().port}/`, caBundle: btoa(authority.cert) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        rules: [
          { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods/eviction'] },
        ],
      },
    ],
  });
  await until(() =>
    client.evict(guardedPod, { dryRun: true }).then(
      () => false,
      ({ message }) => message.includes('denied the request'),
    ),
  );
  return { stop: () => server.close().closeAllConnections() };
}
