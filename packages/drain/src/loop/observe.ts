import { getIfExists, Nodes, Pods, sleep } from '@keelson/core';
import { LiveSet } from '../live/live-set.ts';
import { onNode } from '../pods/pod-facts.ts';
import type { Drain } from './drain.ts';

const NODE_POLL_MS = 5000;

/** Feeds the node's pods into the drain until it ends. Resolves once the first list is in. */
export async function observePods(drain: Drain, onRelist: () => void): Promise<void> {
  let isSynced = false;
  const pods = new LiveSet(drain.client, Pods, {
    ...onNode(drain.nodeName),
    signal: drain.signal,
    onChange(event) {
      if (!event) drain.fail(pods.failure ?? new Error('The watch of pods ended.'));
      else if (event.type === 'error') drain.noteFault(event.error);
      else if (event.type === 'synced') {
        if (isSynced) onRelist();
        isSynced = true;
        drain.lastFault = undefined;
        drain.changes.notify();
      } else {
        const tracked = drain.seePod(event.object);
        if (event.type === 'deleted') drain.markGone(tracked);
      }
    },
  });
  await drain.changes.until(() => isSynced, drain.signal);
}

/** Brings the drain up to date with a live list, whatever the watch has shown so far. */
export async function relistPods(drain: Drain): Promise<void> {
  const { client, nodeName, signal } = drain;
  const present = [...drain.pods.values()].filter((tracked) => !tracked.isGone);
  const before = new Map(present.map((tracked) => [tracked, tracked.pod]));
  const { items } = await drain.persist(() => client.list(Pods, { ...onNode(nodeName), signal }));
  for (const pod of items) {
    const tracked = drain.pods.get(pod.metadata?.uid ?? '');
    // What the watch has shown meanwhile may be newer than the list, and would not be shown again.
    if (!tracked || tracked.pod === before.get(tracked)) drain.seePod(pod);
    if (tracked) before.delete(tracked);
  }
  for (const missing of before.keys()) drain.markGone(missing);
}

/** Keeps `drain.node` current: by a watch or, without the right to one, by polling. */
export function observeNode(drain: Drain): void {
  const { client, nodeName: name, signal } = drain;
  const poll = async (): Promise<never> => {
    for (;;) {
      drain.seeNode(await drain.persist(() => getIfExists(client, Nodes, { name }, { signal })));
      await sleep(NODE_POLL_MS, { signal });
    }
  };
  const nodes = new LiveSet(client, Nodes, {
    fieldSelector: { 'metadata.name': name },
    signal,
    onChange(event) {
      if (!event) poll().catch((error: Error) => drain.fail(error));
      else if (event.type !== 'error') drain.seeNode(nodes.objects.get(name));
    },
  });
}
