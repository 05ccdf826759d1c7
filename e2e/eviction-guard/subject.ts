import assert from 'node:assert/strict';
import { isDeleted, isDeploymentRolledOut, waitFor } from '@keelson/apiclient';
import { Deployments, getIfExists, keyOf, PodDisruptionBudgets, Pods, sleep } from '@keelson/core';
import { OperatorManager } from '@keelson/runtime';
import { type ExploreOptions, getFreePort, simulateNodes } from '@keelson/testenv';
import { readMove } from '../../examples/eviction-guard/src/move.ts';
import { operator } from '../../examples/eviction-guard/src/operator.ts';
import { buildPodSpec } from '../support/pod.ts';

const port = await getFreePort();
const webhooks = {
  name: operator.name,
  host: '127.0.0.1',
  port,
  reachedAt: { url: `https://127.0.0.1:${port}` },
  certificate: { secret: { namespace: operator.name, name: `${operator.name}-webhooks` } },
};

/** The guard, webhook included, for the explorer. It needs its manifests, controllers and a scheduler. */
export const GUARD: ExploreOptions = {
  // The runs share the webhook's port and registration.
  concurrency: 1,
  start: ({ client, namespace, signal }) =>
    new OperatorManager(operator, { client, namespace, webhooks }).run({ signal }),

  async scenario({ client, namespace, signal }) {
    const [metadata, labels, pool] = [{ namespace, name: 'web' }, { app: 'web' }, { pool: namespace }];
    const selector = { matchLabels: labels };
    await simulateNodes(client, { nodes: [{ name: namespace, labels: pool }], signal });
    const template = { metadata: { labels }, spec: buildPodSpec({ nodeSelector: pool }) };
    // Only a move opens this budget, so the pod cannot leave while the guard is down.
    await client.create(PodDisruptionBudgets, { metadata, spec: { minAvailable: 1, selector } });
    await client.create(Deployments, { metadata, spec: { selector, template } });
    await waitFor(client, Deployments, metadata, isDeploymentRolledOut, { signal });
    const key = keyOf((await client.list(Pods, { namespace })).items[0]!);

    // The requester gives up as soon as the guard has heard of it.
    for (;;) {
      const pod = await getIfExists(client, Pods, key, { signal });
      if (!pod || readMove(pod)) break;
      await client.evict(key, { maxRetries: 0, signal }).catch(() => sleep(100, { signal }));
    }
    await waitFor(client, Pods, key, isDeleted, { signal });
    assert.equal((await client.list(Pods, { namespace })).items.length, 1);
  },
};
