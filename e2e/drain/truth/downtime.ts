import { findCondition, Pods } from '@keelson/core';

const appOf = (pod) => pod.metadata.labels.app;
const isServing = (pod) => findCondition(pod, 'Ready')?.status === 'True' && !pod.metadata.deletionTimestamp;

/** Follows every change to the pods of a namespace, and uses nothing of the drain package. */
export async function observeDowntime(client, namespace) {
  const { items, resourceVersion } = await client.list(Pods, { namespace });
  const pods = new Map(items.map((pod) => [pod.metadata.uid, pod]));
  const apps = new Set(items.filter(isServing).map(appOf));
  const down = () => apps.difference(new Set([...pods.values()].filter(isServing).map(appOf)));
  const mark = `observed-${resourceVersion}`;
  const follow = async () => {
    const wentDown = new Set();
    // The server ends each watch after a while. The next one starts where it ended, so nothing is missed.
    for (const options = { namespace, resourceVersion }; ;) {
      for await (const { type, object, ...bookmark } of client.watch(Pods, { ...options })) {
        options.resourceVersion = object?.metadata.resourceVersion ?? bookmark.resourceVersion;
        if (!object) continue;
        if (object.metadata.annotations?.[mark]) return { wentDown, stayedDown: down() };
        if (type === 'DELETED') pods.delete(object.metadata.uid);
        else pods.set(object.metadata.uid, object);
        for (const app of down()) wentDown.add(app);
      }
    }
  };
  const following = follow();
  // It is awaited only at the end.
  following.catch(() => {});
  return {
    /** Writes to one pod, and resolves to what was seen until that write. */
    async finish({ metadata }) {
      await client.patch(Pods, metadata, {
        type: 'merge',
        body: { metadata: { annotations: { [mark]: 'true' } } },
      });
      return following;
    },
  };
}

/** Each workload that the plan names or that went down, with what was planned and what was seen. */
export function compareDowntime(plan, { wentDown, stayedDown }, drain) {
  const planned = new Map(plan.workloads.map(({ name, downtime }) => [name, downtime]));
  return [...new Set([...planned.keys(), ...wentDown])].map((app) => ({
    workload: `${drain}: ${app}`,
    planned: planned.get(app) ?? 'unnamed',
    seen: stayedDown.has(app) ? 'stayed down' : wentDown.has(app) ? 'came back' : 'stayed up',
  }));
}
