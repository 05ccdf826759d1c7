import type { V1Node } from '@kubernetes/client-node';
import { keyOf } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';
import { cordoningRun, finishedRuns, type NodePhase, readProgress, taintingRun } from '../facts/run-marks.ts';
import { isMember, isUnfinished, shortUid } from './run-record.ts';
import { liveHolderOf, type StoredRun, termOf } from './stored-runs.ts';

/** A run with nodes left to do. */
export interface RunStatus {
  runId: string;
  /** The process that is working on it, if one has renewed its Lease in time, by our own clock. */
  holder?: string;
  /** Nodes that are still to come. */
  pending: string[];
  /** Nodes that it has started and not finished. `since` is an RFC 3339 time. */
  active: { node: string; phase: NodePhase; since: string; failed: boolean }[];
  finished: string[];
}

/** Every run that has marked a selected node, or whose record concerns one. `selector` is empty if all are selected. */
export function runsOn(
  selected: readonly V1Node[],
  all: readonly V1Node[],
  stored: readonly StoredRun[],
  selector: string,
): RunStatus[] {
  const runs = new Map<string, RunStatus>();
  const runOf = (runId: string): RunStatus =>
    getOrCreate(runs, runId, () => ({ runId, pending: [], active: [], finished: [] }));
  for (const node of selected) {
    const { name } = keyOf(node);
    const progress = readProgress(node);
    const finished = finishedRuns(node);
    if (progress) {
      const { id, phase, since, failed } = progress;
      runOf(id).active.push({ node: name, phase, since: printable(since), failed: failed === true });
    }
    for (const id of finished) runOf(id).finished.push(name);
    for (const id of new Set([taintingRun(node), cordoningRun(node)]))
      if (id && id !== progress?.id && !finished.includes(id)) runOf(id).pending.push(name);
  }

  const nodes = new Map(all.map((node) => [keyOf(node).name, node]));
  const uids = new Set(selected.map(shortUid));
  for (const { lease, record } of stored) {
    if (!record) continue;
    const isSelected = [...record.nodes.values()].some(({ uid, by }) => uids.has(by ?? uid));
    if (!isSelected && selector !== '' && selector !== record.pool) continue;
    const run = runOf(record.id);
    const holder = liveHolderOf(lease);
    if (holder) run.holder = printable(holder);
    const marked = new Set([...run.pending, ...run.finished, ...run.active.map(({ node }) => node)]);
    const hasBegun = holder !== undefined || run.active.length > 0 || isUnfinished(record);
    const since = new Date(termOf(lease).renewedAt).toISOString();
    for (const [name, member] of record.nodes) {
      const isPresent = isMember(member, nodes.get(name));
      if (marked.has(name) || (isPresent && !uids.has(member.uid))) continue;
      if (member.done) run.finished.push(name);
      else if (isPresent && hasBegun && !record.ended) run.pending.push(name);
      else if (!isPresent && member.out) {
        const phase = member.by || record.retires ? 'settling' : 'replacing';
        run.active.push({ node: name, phase, since, failed: false });
      }
    }
  }
  return [...runs.values()];
}
