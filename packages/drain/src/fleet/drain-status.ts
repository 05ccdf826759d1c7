import type { V1Node, V1Pod } from '@kubernetes/client-node';
import {
  type Abortable,
  isForbidden,
  keyOf,
  type KubeClient,
  mapConcurrently,
  metadataOf,
  Nodes,
  parseSelector,
  Pods,
  type Selection,
} from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { foreignCordon, isOurCordon } from '../facts/nodes.ts';
import { isTerminating } from '../facts/pods.ts';
import { cordoningRun, isRetired } from '../facts/run-marks.ts';
import { HASH_LABEL, readSurgeRecord } from '../facts/surge-record.ts';
import { checkRecordOptions, type RecordOptions } from './options.ts';
import { runsOn, type RunStatus } from './run-status.ts';
import { describeDamage, listRuns, recordNamespaceOf } from './stored-runs.ts';

export interface CordonStatus {
  node: string;
  /** `uncordonNode` lifts that of a `drain`, that of a `run` if it is named, and never an `other`. */
  owner: 'run' | 'drain' | 'other';
  runId?: string;
  /** For `other`: the field manager that cordoned the node, such as `kubectl`, if the server recorded one. */
  manager?: string;
  /** A named run with `keepCordoned` has finished the node. */
  retired: boolean;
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
  /** What could not be read, and so may be missing from `runs`. */
  warnings?: string[];
}

export interface DrainStatusOptions extends Abortable, RecordOptions {
  /** Reports only on these nodes. Default: all. */
  labelSelector?: Selection['labelSelector'];
  /** Lists this run in `runs` even if it has nothing left to do. */
  runId?: string | undefined;
}

/**
 * Reads what drains have left in the cluster: cordons and their owners, unfinished runs and unfinished surges.
 * It writes nothing, and needs `list` on nodes, pods and Leases.
 *
 * @example
 * const { cordons } = await getDrainStatus(client);
 * for (const { node, owner, runId } of cordons) console.log(node, runId ?? owner);
 */
export async function getDrainStatus(
  client: Pick<KubeClient, 'list'>,
  options: DrainStatusOptions = {},
): Promise<DrainStatus> {
  checkRecordOptions(options);
  const { signal, labelSelector, runId } = options;
  const [{ items: all }, surges, stored] = await Promise.all([
    // All of them, to tell a run's node that is gone from one that is not selected.
    client.list(Nodes, { signal }),
    listSurges(client, signal),
    listRuns(client, options).catch((error: unknown) =>
      isForbidden(error) ? undefined : Promise.reject(error),
    ),
  ]);
  const warnings = stored
    ? stored.flatMap(({ lease, record }) => (record ? [] : describeDamage(lease)))
    : [
        `Without the right to list Leases in ${recordNamespaceOf(options)}, only the marks on nodes are shown.`,
      ];
  const selector = parseSelector(labelSelector ?? '');
  const nodes = all.filter((node) => selector.matches(node.metadata?.labels));
  const runs = runsOn(nodes, all, stored ?? [], selector.toString());
  const names = new Set(nodes.map((node) => keyOf(node).name));
  return {
    cordons: nodes.filter((node) => node.spec?.unschedulable).map(cordonOf),
    runs: runs.filter((run) => run.runId === runId || run.pending.length + run.active.length > 0),
    surges: surges.filter(({ node }) => labelSelector === undefined || names.has(node)),
    ...(warnings.length > 0 && { warnings }),
  };
}

function cordonOf(node: V1Node): CordonStatus {
  const common = { node: keyOf(node).name, retired: isRetired(node) };
  const runId = cordoningRun(node);
  if (runId !== undefined) return { ...common, owner: 'run', runId: runId };
  if (isOurCordon(node)) return { ...common, owner: 'drain' };
  const manager = foreignCordon(node)?.manager;
  return { ...common, owner: 'other', ...(manager && { manager: printable(manager) }) };
}

/** No label marks a surged pod, so this lists metadata, and reads only the few pods that have the annotation. */
async function listSurges(
  client: Pick<KubeClient, 'list'>,
  signal: AbortSignal | undefined,
): Promise<SurgeStatus[]> {
  const { items } = await client.list(metadataOf(Pods), { labelSelector: `!${HASH_LABEL}`, signal });
  const pods = await mapConcurrently(
    items.filter((pod) => readSurgeRecord(pod as V1Pod)),
    // By a list, so that the rights of a plan are enough.
    async (pod) => {
      const { namespace, name } = keyOf(pod);
      return (await client.list(Pods, { namespace, fieldSelector: { 'metadata.name': name }, signal }))
        .items[0];
    },
    { concurrency: 10, signal },
  );
  return pods.flatMap((pod) => {
    const record = pod && !isTerminating(pod) && readSurgeRecord(pod);
    if (!record) return [];
    const { namespace = '', name } = keyOf(pod);
    return { node: pod.spec?.nodeName ?? '', namespace, name, replicaSet: record.replicaSet };
  });
}
