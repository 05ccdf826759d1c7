import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { Pods, ValidatingWebhookConfigurations } from '@keelson/core';
import { Authority } from '../../packages/testenv/src/access/certificates.ts';
import { until } from '../support/until.ts';

/** Guards the brokers as Strimzi does: it denies each eviction, and the operator behind it restarts the pod. */
export async function startEvictionWebhook(client) {
  const restarted = [];
  async function review({ uid, namespace, name, dryRun }) {
    if (!name.startsWith('broker-')) return { uid, allowed: true };
    const pod = dryRun ? undefined : await client.get(Pods, { namespace, name }).catch(() => {});
    if (pod && !restarted.includes(pod.metadata.uid)) {
      restarted.push(pod.metadata.uid);
      await client.delete(Pods, { namespace, name });
    }
    return { uid, allowed: false, status: { code: 500, message: 'the operator will restart this pod' } };
  }

  async function answer(request, reply) {
    const { apiVersion, kind, request: admission } = await json(request);
    reply.setHeader('content-type', 'application/json');
    reply.end(JSON.stringify({ apiVersion, kind, response: await review(admission) }));
  }

  const authority = new Authority();
  const server = createServer(authority.issueServer(), (request, reply) => void answer(request, reply));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await client.create(ValidatingWebhookConfigurations, {
    metadata: { name: 'brokers' },
    webhooks: [
      {
        name: 'brokers.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'NoneOnDryRun',
        clientConfig: { url: `https://127.0.0.1:${server.address().port}/`, caBundle: btoa(authority.cert) },
        rules: [
          { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods/eviction'] },
        ],
      },
    ],
  });
  const tryEviction = () => client.evict({ namespace: 'shop', name: 'broker-0' }, { dryRun: true });
  await until(() =>
    tryEviction().then(
      () => false,
      ({ message }) => message.includes('will restart'),
    ),
  );
  return { restarted, stop: () => server.close().closeAllConnections() };
}
