import type { V1Node, V1Pod } from '@kubernetes/client-node';
import {
  type Abortable,
  getIfExists,
  keyOf,
  type KubeClient,
  mapConcurrently,
  metadataOf,
  Nodes,
  Pods,
  type Selection,
} from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';
import { foreignCordon, isOurCordon } from '../facts/nodes.ts';
import { isTerminating } from '../facts/pods.ts';
import {
  cordoningRun,
  finishedRuns,
  isRetired,
  type NodePhase,
  readRunRecord,
  taintingRun,
} from '../facts/run-marks.ts';
import { HASH_LABEL, readSurgeRecord } from '../facts/surge-record.ts';

export interface CordonStatus {
  node: string;
  /** `run` is a named run, and `drain` any other Keelson drain. `uncordonNode` lifts both, but never an `other`. */
  owner: 'run' | 'drain' | 'other';
  runId?: string;
  /** For `other`: the field manager that cordoned the node, such as `kubectl`, if the server recorded one. */
  manager?: string;
  /** A named run with `keepCordoned` has finished the node. */
  retired: boolean;
}

/** A named run with nodes left to do. Its marks cannot tell whether its process is still alive. */
export interface RunStatus {
  runId: string;
  /** Nodes that it has marked as still to come. A run that ended without being killed has removed its taints. */
  pending: string[];
  /** Nodes that it has started and not finished. `since` is an RFC 3339 time. */
  active: { node: string; phase: NodePhase; since: string; failed: boolean }[];
  finished: string[];
}

/** A pod that is out of its ReplicaSet. A drain of its node finishes the surge, and `uncordonNode` undoes it. */
export interface SurgeStatus {
  node: string;
  namespace: string;
  name: string;
  replicaSet: string;
}

/** Plain JSON. Control characters are escaped. */
export interface DrainStatus {
  cordons: CordonStatus[];
  runs: RunStatus[];
  surges: SurgeStatus[];
}

export interface DrainStatusOptions extends Abortable {
  /** Reports only on these nodes. Default: all. */
  labelSelector?: Selection['labelSelector'];
  /** Lists this run in `runs` even if only finished nodes carry its marks. */
  runId?: string | undefined;
}

/**
 * Reads what drains have left in the cluster: cordons and their owners, unfinished runs and unfinished surges.
 * It writes nothing, and needs `list` on nodes, and `list` and `get` on pods.
 *
 * @example
 * const { cordons } = await getDrainStatus(client);
 * for (const { node, owner, runId } of cordons) console.log(node, runId ?? owner);
 */
export async function getDrainStatus(
  client: Pick<KubeClient, 'get' | 'list'>,
  { signal, labelSelector, runId }: DrainStatusOptions = {},
): Promise<DrainStatus> {
  const [{ items: nodes }, surges] = await Promise.all([
    client.list(Nodes, { labelSelector, signal }),
    listSurges(client, signal),
  ]);
  const names = new Set(nodes.map((node) => keyOf(node).name));
  return {
    cordons: nodes.filter((node) => node.spec?.unschedulable).map(cordonOf),
    runs: runsOf(nodes).filter((run) => run.runId === runId || run.pending.length + run.active.length > 0),
    surges: surges.filter(({ node }) => labelSelector === undefined || names.has(node)),
  };
}

function cordonOf(node: V1Node): CordonStatus {
  const common = { node: keyOf(node).name, retired: isRetired(node) };
  const runId = cordoningRun(node);
  if (runId !== undefined) return { ...common, owner: 'run', runId: printable(runId) };
  if (isOurCordon(node)) return { ...common, owner: 'drain' };
  const manager = foreignCordon(node)?.manager;
  return { ...common, owner: 'other', ...(manager && { manager: printable(manager) }) };
}

function runsOf(nodes: V1Node[]): RunStatus[] {
  const runs = new Map<string, RunStatus>();
  const run = (id: string): RunStatus =>
    getOrCreate(runs, id, () => ({ runId: printable(id), pending: [], active: [], finished: [] }));
  for (const node of nodes) {
    const { name } = keyOf(node);
    const record = readRunRecord(node);
    const finished = finishedRuns(node);
    if (record) {
      const { id, phase, since, failed } = record;
      run(id).active.push({ node: name, phase, since: printable(since), failed: failed === true });
    }
    for (const id of finished) run(id).finished.push(name);
    for (const id of new Set([taintingRun(node), cordoningRun(node)]))
      if (id !== undefined && id !== record?.id && !finished.includes(id)) run(id).pending.push(name);
  }
  return [...runs.values()];
}

/** No label marks a surged pod, so this lists metadata, and reads only the few pods that have the annotation. */
async function listSurges(
  client: Pick<KubeClient, 'get' | 'list'>,
  signal: AbortSignal | undefined,
): Promise<SurgeStatus[]> {
  const { items } = await client.list(metadataOf(Pods), { labelSelector: `!${HASH_LABEL}`, signal });
  const pods = await mapConcurrently(
    items.filter((pod) => readSurgeRecord(pod as V1Pod)),
    (pod) => getIfExists(client, Pods, keyOf(pod), { signal }),
    { concurrency: 10, signal },
  );
  return pods.flatMap((pod) => {
    const record = pod && !isTerminating(pod) && readSurgeRecord(pod);
    if (!record) return [];
    const { namespace = '', name } = keyOf(pod);
    return { node: pod.spec?.nodeName ?? '', namespace, name, replicaSet: record.replicaSet };
  });
}
