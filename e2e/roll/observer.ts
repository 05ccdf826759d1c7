import { Nodes, Pods } from '@keelson/core';
import { until } from '../support/until.ts';
import { ZONE } from './world.ts';

const isTrue = ({ status }, type) =>
  status?.conditions?.some((each) => each.type === type && each.status === 'True');
const versionOf = ({ metadata }) => Number(metadata.resourceVersion);

/**
 * Records every change to pods and nodes, and uses nothing of the drain package. Both kinds are in one etcd, so
 * their resourceVersions give the true order, however late either watch is.
 */
export async function startObserver(client) {
  const controller = new AbortController();
  const [initial, changes] = [[], []];
  const failures = [];
  for (const resource of [Pods, Nodes]) {
    const { items, resourceVersion } = await client.list(resource);
    initial.push(...items.map((object) => ({ resource, object })));
    const record = async () => {
      const options = { resourceVersion, signal: controller.signal };
      // The server ends each watch after a while. The next one starts where it ended, so nothing is missed.
      for (;;) {
        for await (const { type, object, ...bookmark } of client.watch(resource, { ...options })) {
          options.resourceVersion = object?.metadata.resourceVersion ?? bookmark.resourceVersion;
          if (object) changes.push({ resource, object, isDeleted: type === 'DELETED' });
        }
      }
    };
    record().catch((error) => controller.signal.aborted || failures.push(error));
  }
  return {
    stop: () => controller.abort(),
    /** Waits until both watches have shown a last write, and resolves to the worst of every state until then. */
    async finish() {
      for (const resource of [Pods, Nodes]) {
        const [{ metadata }] = (await client.list(resource)).items;
        const body = { metadata: { annotations: { observed: 'true' } } };
        const last = await client.patch(
          resource,
          { namespace: metadata.namespace, name: metadata.name },
          { type: 'merge', body },
        );
        await until(
          () => failures.length > 0 || changes.some(({ object }) => versionOf(object) === versionOf(last)),
        );
      }
      if (failures.length > 0) throw failures[0];
      return replay(
        initial,
        changes.toSorted((a, b) => versionOf(a.object) - versionOf(b.object)),
      );
    },
  };
}

function replay(initial, changes) {
  const [pods, nodes] = [new Map(), new Map()];
  const apply = ({ resource, object, isDeleted }) => {
    const [objects, key] = resource === Pods ? [pods, object.metadata.uid] : [nodes, object.metadata.name];
    if (isDeleted) objects.delete(key);
    else objects.set(key, object);
  };
  for (const change of initial) apply(change);
  const apps = new Set([...pods.values()].map(({ metadata }) => metadata.labels.app));
  const seen = {
    fewestServing: {},
    mostNodesOut: 0,
    fewestNodes: Infinity,
    zoneOrder: [],
    downWithPods: new Set(),
  };
  for (const change of changes) {
    apply(change);
    const isUp = (pod) => isTrue(nodes.get(pod.spec.nodeName) ?? {}, 'Ready');
    const serving = [...pods.values()].filter(
      (pod) => isTrue(pod, 'Ready') && !pod.metadata.deletionTimestamp && isUp(pod),
    );
    for (const app of apps) {
      const count = serving.filter(({ metadata }) => metadata.labels.app === app).length;
      seen.fewestServing[app] = Math.min(seen.fewestServing[app] ?? Infinity, count);
    }
    for (const pod of pods.values())
      if (pod.spec.nodeName && !isUp(pod)) seen.downWithPods.add(pod.metadata.labels.app);
    const out = [...nodes.values()].filter((node) => node.spec.unschedulable || !isTrue(node, 'Ready'));
    seen.mostNodesOut = Math.max(seen.mostNodesOut, out.length);
    seen.fewestNodes = Math.min(seen.fewestNodes, nodes.size - out.length);
    for (const { metadata } of out)
      if (seen.zoneOrder.at(-1) !== metadata.labels[ZONE]) seen.zoneOrder.push(metadata.labels[ZONE]);
  }
  return seen;
}
