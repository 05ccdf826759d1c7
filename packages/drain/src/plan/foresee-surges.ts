import type { V1Pod } from '@kubernetes/client-node';
import { getControllerOf, Nodes } from '@keelson/core';
import type { DrainContext } from '../engine/context.ts';
import { isFinished, isTerminating, uidOf } from '../facts/pods.ts';
import { Successors } from '../placement/replacement.ts';
import type { Move } from '../placement/simulation/scenario.ts';
import { simulate } from '../placement/simulation/simulate.ts';
import { ClusterReader } from './cluster-reader.ts';
import { readCluster } from './read-cluster.ts';

// Giving up a surge can cost an outage, so it needs recent evidence. Trying one that fails costs only time.
const FRESH_FOR_MS = 5000;

interface Reading {
  /** By pod UID. */
  obstacles: Promise<Map<string, string>>;
  endedAt?: number;
}

/** For one drain: why a pod's replacement is certain not to start beside it. In any doubt, the surge is tried. */
export function foreseeSurges(): (pod: V1Pod, drain: DrainContext) => Promise<string | undefined> {
  let latest: Reading | undefined;
  const read = (drain: DrainContext): Reading => {
    const reading: Reading = {
      obstacles: findObstacles(drain)
        .catch(() => new Map<string, string>())
        .finally(() => (reading.endedAt = performance.now())),
    };
    return reading;
  };
  return async (pod, drain) => {
    const reading = (latest ??= read(drain));
    const obstacle = (await reading.obstacles).get(uidOf(pod));
    if (!obstacle || performance.now() - (reading.endedAt ?? 0) < FRESH_FOR_MS) return obstacle;
    if (latest === reading) latest = read(drain);
    return (await latest.obstacles).get(uidOf(pod));
  };
}

async function findObstacles(drain: DrainContext): Promise<Map<string, string>> {
  const reader = new ClusterReader(drain.client, [drain.nodeName], drain.signal);
  const nodes = await reader.all(Nodes);
  if (!nodes) return new Map();
  const out = nodes.map(({ metadata }) => metadata?.name ?? '').filter((name) => drain.isDraining(name));
  const { snapshot, controllers, quotas } = await readCluster(reader, out);
  const successors = new Successors(controllers, snapshot.pods, quotas);
  // Any of these may leave and so make way, whatever the filters say of it.
  const moves = snapshot.pods
    .filter((pod) => drain.isDraining(pod.spec?.nodeName) && !isFinished(pod) && !isTerminating(pod))
    .filter((pod) => !['DaemonSet', 'Node'].includes(getControllerOf(pod)?.kind ?? ''))
    .map((pod): Move => {
      const maySurge = pod.spec?.nodeName === drain.nodeName && getControllerOf(pod)?.kind === 'ReplicaSet';
      return { ...successors.of(pod), pod, surge: maySurge ? 'always' : undefined, fallsBack: true };
    });
  const workloadOf = (pod: V1Pod): string => controllers.workloadKeyOf(pod);
  const forecast = await simulate(
    snapshot,
    { waves: [out], comesBack: false, moves, workloadOf },
    drain.signal,
  );
  const obstacles = new Map<string, string>();
  for (const [{ pod }, { noSurge }] of forecast.moves)
    if (noSurge) obstacles.set(uidOf(pod), noSurge.join('; '));
  return obstacles;
}
