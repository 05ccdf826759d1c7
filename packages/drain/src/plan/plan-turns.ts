import type { V1Node } from '@kubernetes/client-node';
import { isForbidden, keyOf, Nodes, type Reader } from '@keelson/core';
import { cordoningRun } from '../facts/run-marks.ts';
import { checkRun, findRun, type FoundRun, limitOf } from '../fleet/find-run.ts';
import { adviceOnHolders, findHolders, rivalOn, type SlotHolders } from '../fleet/holders.ts';
import type { DrainNodesOptions } from '../fleet/options.ts';
import { unreplacedBy } from '../fleet/replacements.ts';
import { hasNodeOut, isMember } from '../fleet/run-record.ts';
import { ownProgress, standingOf } from '../fleet/standing.ts';
import { listRuns, liveHolderOf, recordNamespaceOf } from '../fleet/stored-runs.ts';
import type { DrainBlocker, SkippedNode } from './plan.ts';

/** Whether `drainNodes` would get to drain a node. */
export interface Turn {
  name: string;
  node: V1Node | undefined;
  /** Why the run would not drain it. It is then left out of the plan, unless it has a blocker. */
  skip: Omit<SkippedNode, 'node'> | undefined;
  blocker: DrainBlocker | undefined;
  /** An earlier call cordoned it, and this one will bring it back. */
  isResumed: boolean;
}

/** Applies the fleet's own checks and rules for slots to the nodes as they are now. It throws what the fleet would. */
export async function planTurns(
  client: Reader,
  named: ReadonlyMap<string, V1Node | undefined>,
  options: DrainNodesOptions,
): Promise<{ turns: Turn[]; slots: number; warnings: string[] }> {
  const stored = await listRuns(client, options).catch((error: unknown) =>
    isForbidden(error) ? undefined : Promise.reject(error),
  );
  // Only a node that is out needs a look at the nodes that were not named.
  const needsAll = stored?.some(({ record }) => record && hasNodeOut(record));
  const all = needsAll ? (await client.list(Nodes, { signal: options.signal })).items : [];
  const nodes = new Map(
    [...all, ...named.values()].flatMap((node) => (node ? [[keyOf(node).name, node]] : [])),
  );
  const call = { names: [...named.keys()], nodes, options };
  const run = findRun(call, stored ?? []);
  checkRun(call, run);

  // The run would wait for a live rival to end, and that one gives its nodes back.
  const live = run.rivals.filter(({ lease }) => liveHolderOf(lease));
  const rivalOf = (node: V1Node): string | undefined => rivalOn(node, run.record.id);
  const isLent = (node: V1Node): boolean => live.some(({ record }) => record.id === rivalOf(node));
  const kept = run.names
    .flatMap((name) => nodes.get(name) ?? [])
    .filter((node) => keepsSlot(node, run) && !isLent(node));
  const unreplaced = unreplacedBy(
    { ...run, rivals: run.rivals.filter((rival) => !live.includes(rival)) },
    nodes,
  );
  const slots = limitOf(call, run);
  const holders = findHolders(kept, unreplaced, run.record.id);
  const noSlot = kept.length + unreplaced.size >= slots ? blockerFor('no-slot', holders) : undefined;

  const turns = run.names.map((name): Turn => {
    const node = nodes.get(name);
    const { skip, isUnavailable } = standingOf(name, node, run, true);
    const isOurs = node !== undefined && cordoningRun(node) === run.record.id;
    const turn = {
      name,
      node,
      skip: skip ?? underWay(name, node, run),
      isResumed: isOurs && !skip && !options.keepCordoned,
    };
    if (node && skip?.reason === 'cordoned' && rivalOf(node) !== undefined && !isLent(node))
      return {
        ...turn,
        blocker: noSlot ?? blockerFor('held-by-run', findHolders([node], new Map(), run.record.id)),
      };
    return { ...turn, blocker: turn.skip || isUnavailable ? undefined : noSlot };
  });
  const warnings = live.map(
    ({ record }) => `run ${record.id} is working on these nodes, so this one would wait`,
  );
  if (!stored && options.runId !== undefined)
    warnings.push(
      `no permission to list leases in ${recordNamespaceOf(options)}, so the run's record is unknown`,
    );
  return { turns, slots, warnings };
}

/** An unfinished hook runs again, after another drain. So may that of a node that has lost its cordon. */
function underWay(name: string, node: V1Node | undefined, run: FoundRun): Turn['skip'] {
  const isRemoved = !isMember(run.record.nodes.get(name), node) || node.metadata?.deletionTimestamp;
  const phase = run.options.runId === undefined ? undefined : ownProgress(node, run)?.phase;
  const isDrained = isRemoved || phase === 'settling' || (phase === 'recovering' && node.spec?.unschedulable);
  return isDrained ? { reason: 'under-way', message: 'An earlier call of this run drained it.' } : undefined;
}

/** It takes a slot that the run will not get back. A node that is leaving will be gone, and a new one will be Ready. */
function keepsSlot(node: V1Node, run: FoundRun): boolean {
  const { isUnavailable, skip } = standingOf(keyOf(node).name, node, run, true);
  if (!isUnavailable || !skip || skip.reason === 'leaving') return false;
  if (skip.reason === 'joined') return Boolean(node.spec?.unschedulable);
  return !(skip.reason === 'finished' && run.options.keepCordoned);
}

function blockerFor(kind: 'no-slot' | 'held-by-run', holders: SlotHolders[]): DrainBlocker {
  // A run waits for a rival's node however many slots it has.
  const mayRaise = !holders.some(({ cause }) => cause === 'run');
  const causes = holders.map(({ message }) => message).join(', and ');
  return {
    kind,
    pods: [],
    budgets: [],
    holders,
    message: kind === 'no-slot' ? `no slot is free, because ${causes}` : causes,
    remedy: adviceOnHolders(holders),
    remedies: mayRaise ? ['free-node', 'raise-max-unavailable'] : ['free-node'],
  };
}
