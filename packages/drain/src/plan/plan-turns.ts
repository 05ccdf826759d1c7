import type { V1Node } from '@kubernetes/client-node';
import { printable } from '@keelson/core/toolkit';
import { isOurCordon } from '../facts/nodes.ts';
import { cordoningRun } from '../facts/run-marks.ts';
import { checkNodes } from '../fleet/check-nodes.ts';
import { explainHolders, rivalOn } from '../fleet/holders.ts';
import type { DrainNodesOptions } from '../fleet/options.ts';
import { countSlots } from '../fleet/slots.ts';
import { isFinishedBy, ownRecord, SKIP_MESSAGES, standingOf } from '../fleet/standing.ts';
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
export function planTurns(
  named: ReadonlyMap<string, V1Node | undefined>,
  options: DrainNodesOptions,
): { turns: Turn[]; slots: number } {
  checkNodes(named, options);
  const { runId, maxUnavailable } = options;
  const nodes = [...named.values()].filter((node) => node !== undefined);
  const slots = countSlots(maxUnavailable, nodes.length);
  const holders = nodes.filter((node) => keepsSlot(node, options));
  const noSlot = holders.length >= slots ? noSlotBlocker(holders, runId) : undefined;
  const turns = [...named].map(([name, node]): Turn => {
    const skip = skipOf(node, options);
    const isResumed =
      node !== undefined &&
      !options.keepCordoned &&
      (!skip || skip.reason === 'under-way') &&
      isOwnCordon(node, runId);
    const turn = { name, node, skip, isResumed };
    if (!node) return { ...turn, blocker: undefined };
    if (skip?.reason === 'cordoned' && rivalOn(node, runId) !== undefined)
      return { ...turn, blocker: noSlot ?? rivalBlocker(node, runId) };
    const needsSlot = !skip && !standingOf(node, options, true).isUnavailable;
    return { ...turn, blocker: needsSlot ? noSlot : undefined };
  });
  return { turns, slots };
}

function skipOf(node: V1Node | undefined, options: DrainNodesOptions): Turn['skip'] {
  const { runId } = options;
  if (!node) return runId === undefined ? undefined : { reason: 'missing', message: SKIP_MESSAGES.missing };
  if (isFinishedBy(node, runId)) return { reason: 'finished', message: SKIP_MESSAGES.finished };
  const { obstacle } = standingOf(node, options, true);
  if (obstacle) return { ...obstacle, message: printable(obstacle.message) };
  const phase = ownRecord(node, runId)?.phase;
  // An unfinished hook runs again, after another drain. So may that of a node that has lost its cordon.
  const isDrained = phase === 'settling' || (phase === 'recovering' && node.spec?.unschedulable);
  return isDrained ? { reason: 'under-way', message: 'An earlier call of this run drained it.' } : undefined;
}

/** It takes a slot that the run will not get back. A node that is only not Ready may be repaired by its hook. */
function keepsSlot(node: V1Node, options: DrainNodesOptions): boolean {
  const { runId, keepCordoned } = options;
  const { isUnavailable, obstacle } = standingOf(node, options, true);
  if (!isUnavailable) return false;
  if (isFinishedBy(node, runId)) return !keepCordoned;
  return (
    obstacle !== undefined ||
    (!keepCordoned && Boolean(node.spec?.unschedulable) && !isOwnCordon(node, runId))
  );
}

function isOwnCordon(node: V1Node, runId: string | undefined): boolean {
  return isOurCordon(node) && cordoningRun(node) === runId;
}

function noSlotBlocker(holders: V1Node[], runId: string | undefined): DrainBlocker {
  const { causes, remedies } = explainHolders(holders, runId);
  // A run waits for a rival's node however many slots it has.
  const hasRival = holders.some((node) => rivalOn(node, runId) !== undefined);
  const otherwise = `Or name only the other nodes${hasRival ? '' : ', or raise maxUnavailable'}.`;
  return {
    kind: 'no-slot',
    pods: [],
    budgets: [],
    message: printable(`no slot is free, because ${causes.join(', and ')}`),
    remedy: printable([...remedies, otherwise].join(' ')),
    remedies: hasRival ? ['free-node'] : ['free-node', 'raise-max-unavailable'],
  };
}

function rivalBlocker(node: V1Node, runId: string | undefined): DrainBlocker {
  const { causes, remedies } = explainHolders([node], runId);
  return {
    kind: 'held-by-run',
    pods: [],
    budgets: [],
    message: printable(causes.join()),
    remedy: printable(remedies.join()),
    remedies: ['free-node'],
  };
}
