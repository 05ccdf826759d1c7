import type { V1Lease, V1Node } from '@kubernetes/client-node';
import { keyOf } from '@keelson/core';
import { nodeCrypto, quote, shortList } from '@keelson/core/toolkit';
import { cordoningRun, finishedRuns, readProgress, taintingRun } from '../facts/run-marks.ts';
import { NodeNotFoundError } from './fleet-report.ts';
import { bootIdOf } from './node-view.ts';
import { type DrainNodesOptions, poolOf, runIdOf } from './options.ts';
import {
  checkRecordSize,
  hasJoinedSince,
  hasNodeOut,
  isMember,
  type RunRecord,
  shortUid,
  startRecord,
} from './run-record.ts';
import { countSlots } from './slots.ts';
import { type Run, standingOf } from './standing.ts';
import { describeDamage, type StoredRun } from './stored-runs.ts';

/** What a call was asked to do, and the nodes as they are now. */
export interface Call {
  names: readonly string[];
  options: DrainNodesOptions;
  /** By name. It may hold more nodes than the named ones. */
  nodes: ReadonlyMap<string, V1Node>;
}

export interface FoundRun extends Run {
  /** The named nodes, and those that an earlier call removed and has yet to see replaced. */
  names: string[];
  /** The Lease that holds its record, if there is one yet. */
  lease: V1Lease | undefined;
  /** The names that have no node, and had none in an earlier call either. */
  unknown: string[];
}

/** Two pools may use one ID, so the name also depends on the nodes. */
export function leaseNameOf({ names, options }: Call): string {
  const identity = JSON.stringify([runIdOf(options), poolOf(options) ?? names.toSorted()]);
  return `keelson-run-${nodeCrypto().createHash('sha256').update(identity).digest('hex').slice(0, 16)}`;
}

/** Finds the run that a call resumes, or begins one, and adds the named nodes to its record. It writes nothing. */
export function findRun(call: Call, stored: readonly StoredRun[]): FoundRun {
  const { names, nodes, options } = call;
  const [id, leaseName] = [runIdOf(options), leaseNameOf(call)];
  const exact = stored.find(({ lease }) => keyOf(lease).name === leaseName);
  if (exact && !exact.record)
    throw new Error(
      `${describeDamage(exact.lease)} Delete it to begin again, with the nodes that exist now.`,
    );
  const related = stored.flatMap(({ lease, record }) =>
    record && (lease === exact?.lease || overlaps(record, call)) ? { lease, record } : [],
  );
  const own = related.find(({ lease, record }) => (exact ? lease === exact.lease : record.id === id));
  // A run without a name begins anew, unless the last one left a node out.
  const isResumed = own && (options.runId !== undefined || hasNodeOut(own.record));
  const named = names.flatMap((name) => nodes.get(name) ?? []);
  const record = isResumed ? structuredClone(own.record) : startRecord(id, nodesAtStart(call, named));
  const unknown = names.filter((name) => !nodes.has(name) && !record.nodes.has(name));
  for (const name of names) {
    const node = nodes.get(name);
    if (!record.nodes.has(name) && !(node && hasJoinedSince(record, node)))
      record.nodes.set(name, { uid: shortUid(node) });
  }
  const removed = [...record.nodes].filter(
    ([name, member]) => member.out && !isMember(member, nodes.get(name)),
  );
  return {
    names: [...new Set([...names, ...removed.map(([name]) => name)])],
    options,
    record: {
      ...record,
      pool: poolOf(options) ?? record.pool,
      retires: options.keepCordoned,
      ended: undefined,
    },
    lease: own?.lease,
    rivals: related.filter((run) => run !== own),
    // With marks and no record, nothing tells a misspelt name from a node that the hook deleted.
    unknown: !own && named.some((node) => isMarked(node, options.runId)) ? [] : unknown,
  };
}

/** `maxUnavailable` as a number. Neither names without a node nor new nodes raise a percentage. */
export function limitOf({ nodes, options }: Call, { names, record }: FoundRun): number {
  const present = names.filter((name) => nodes.has(name) || record.nodes.get(name)?.out);
  const members = [...record.nodes.values()].filter(({ uid }) => uid);
  return countSlots(options.maxUnavailable, Math.min(present.length, members.length));
}

/** Refuses, before any write, options that do not fit these nodes. */
export function checkRun({ names, nodes, options }: Call, run: FoundRun): void {
  const { groupBy, awaitReboot, ignoreMissing } = options;
  if (run.unknown.length > 0 && !ignoreMissing) throw new NodeNotFoundError(run.unknown);
  checkRecordSize(run.record);
  const named = names.flatMap((name) => nodes.get(name) ?? []);
  const hasGroup = (node: V1Node): boolean => Object.hasOwn(node.metadata?.labels ?? {}, groupBy ?? '');
  if (groupBy !== undefined && named.length > 0 && !named.some(hasGroup))
    throw new Error(
      `None of the nodes has the label ${quote(groupBy)} to group them by. Check its spelling.`,
    );
  const withoutBootId = named
    .filter((node) => awaitReboot && !bootIdOf(node) && !standingOf(keyOf(node).name, node, run, true).skip)
    .map((node) => keyOf(node).name);
  if (withoutBootId.length > 0) {
    throw new Error(
      `A reboot shows in status.nodeInfo.bootID, which these nodes do not report: ${shortList(withoutBootId)}. ` +
        'Have the hook wait for the reboot instead.',
    );
  }
}

function overlaps(record: RunRecord, { names, nodes, options }: Call): boolean {
  if (record.pool !== undefined && record.pool === poolOf(options)) return true;
  const replacements = new Set([...record.nodes.values()].map(({ by }) => by));
  return names.some((name) => record.nodes.has(name) || replacements.has(shortUid(nodes.get(name))));
}

/** Taints without a record are those of a killed run of format 2. It marked all the nodes that it began with. */
function nodesAtStart({ nodes, options: { runId } }: Call, named: V1Node[]): V1Node[] {
  const hasBegun = runId !== undefined && named.some((node) => taintingRun(node) === runId);
  return hasBegun ? named.filter((node) => isMarked(node, runId)) : [...nodes.values()];
}

function isMarked(node: V1Node, runId: string | undefined): boolean {
  const marks = [...finishedRuns(node), readProgress(node)?.id, cordoningRun(node), taintingRun(node)];
  return runId !== undefined && marks.includes(runId);
}
