import { Pods } from '@keelson/core';
import { startEvictionWebhook } from '../support/eviction-webhook.ts';

/** Guards the brokers as Strimzi does: its webhook denies each eviction, and it then restarts the pod itself. */
export async function startBrokerOperator(client) {
  const restarted = [];
  async function review({ namespace, name, dryRun }) {
    if (!name.startsWith('broker-')) return undefined;
    const pod = dryRun ? undefined : await client.get(Pods, { namespace, name }).catch(() => {});
    if (pod && !restarted.includes(pod.metadata.uid)) {
      restarted.push(pod.metadata.uid);
      await client.delete(Pods, { namespace, name });
    }
    return { code: 500, message: 'the operator will restart this pod' };
  }
  const { stop } = await startEvictionWebhook(client, { namespace: 'shop', name: 'broker-0' }, review);
  return { restarted, stop };
}
