import { findCondition, getControllerOf, isNotFound, keyOf, Nodes, Pods, sleep } from '@keelson/core';
import { NODES, ZONE } from './world.ts';

const ZONES = ['a', 'b', 'c'];
const NODES_PER_ZONE = 3;
const EMPTY_FOR_MS = 2000;
const unlessGone = (error) => (isNotFound(error) ? undefined : Promise.reject(error));

/**
 * Stands in for a cloud and its autoscaler, and uses nothing of the drain package. It keeps three nodes in each zone,
 * and adds a fourth for a Pending pod. As Karpenter does, it removes an empty node at once if that is cordoned, unless
 * the node says not to.
 */
export function startAutoscaler(client, sim, labels) {
  const [added, removed] = [[], []];
  const emptySince = new Map();
  const stop = new AbortController();

  async function add(zone) {
    const name = `new-${added.length + 1}`;
    added.push(name);
    await sim.addNode({ ...NODES[0], name, labels: { ...NODES[0].labels, ...labels, [ZONE]: zone } });
  }

  /** Its pods go as the pod garbage collector would have them go, only sooner. */
  async function terminate(name) {
    await client.delete(Nodes, { name }).catch(unlessGone);
    const status = { phase: 'Failed', conditions: [{ type: 'DisruptionTarget', status: 'True' }] };
    for (const pod of (await client.list(Pods, { fieldSelector: { 'spec.nodeName': name } })).items) {
      await client
        .patch(Pods, keyOf(pod), { type: 'merge', body: { status } }, { subresource: 'status' })
        .catch(unlessGone);
      await client.delete(Pods, keyOf(pod), { gracePeriodSeconds: 0 }).catch(unlessGone);
    }
  }

  async function scale() {
    const [{ items: nodes }, { items: all }] = await Promise.all([client.list(Nodes), client.list(Pods)]);
    const pods = all.filter((pod) => getControllerOf(pod)?.kind !== 'DaemonSet');
    const hasPending = pods.some((pod) => findCondition(pod, 'PodScheduled')?.reason === 'Unschedulable');
    for (const zone of ZONES) {
      const members = nodes.filter(({ metadata }) => metadata.labels[ZONE] === zone);
      const usable = members.filter(({ spec }) => !spec.unschedulable);
      if ((hasPending ? usable : members).length < NODES_PER_ZONE) return add(zone);
      for (const { metadata, spec } of members) {
        const { name, annotations = {} } = metadata;
        if (pods.some((pod) => pod.spec.nodeName === name)) emptySince.delete(name);
        else if (!emptySince.has(name)) emptySince.set(name, Date.now());
        const isSpare = members.length > NODES_PER_ZONE && Date.now() - emptySince.get(name) > EMPTY_FOR_MS;
        const isUnneeded = emptySince.has(name) && (spec.unschedulable || (isSpare && !hasPending));
        if (isUnneeded && !annotations['karpenter.sh/do-not-disrupt'])
          return (removed.push(name), terminate(name));
      }
    }
    return undefined;
  }

  const running = (async () => {
    while (!stop.signal.aborted) await Promise.all([scale(), sleep(400)]);
  })();
  running.catch(() => {});
  return { added, removed, add, terminate, stop: () => (stop.abort(), running) };
}
