import type { V1Node } from '@kubernetes/client-node';
import { keyOf } from '@keelson/core';
import { printable, shortList } from '@keelson/core/toolkit';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { groupBy } from '../facts/group-by.ts';
import { foreignCordon, isOurCordon, readiness } from '../facts/nodes.ts';
import { cordoningRun, isRetired } from '../facts/run-marks.ts';

/** Nodes that take slots for one cause, other than the run's own work. More causes may be added. */
export type SlotHolders = SlotCause & {
  nodes: string[];
  /** Such as `a, b are not Ready`. */
  message: string;
};

type SlotCause =
  /** Another run has cordoned them, or has removed them and got no replacement. */
  | { cause: 'run' | 'unreplaced'; runId: string }
  /** Cordoned by someone who is not Keelson. */
  | { cause: 'cordon'; manager?: string }
  /** Cordoned by a drain, being removed by someone else, or not Ready. */
  | { cause: 'drain' | 'leaving' | 'not-ready' };

/** The other run that has cordoned the node and not finished it. */
export function rivalOn(node: V1Node, runId: string): string | undefined {
  const owner = cordoningRun(node);
  return owner === runId || isRetired(node) ? undefined : owner;
}

/** `unreplaced` gives, for the name of a removed node, the run that removed it. */
export function findHolders(
  nodes: readonly V1Node[],
  unreplaced: ReadonlyMap<string, string>,
  ownId: string,
): SlotHolders[] {
  const causes = [
    ...nodes.map((node) => [keyOf(node).name, causeOf(node, ownId)] as const),
    ...[...unreplaced].map(([name, runId]) => [name, { cause: 'unreplaced', runId }] as const),
  ];
  return [...groupBy(causes, ([, cause]) => JSON.stringify(cause)).values()].flatMap((group) => {
    const cause = group[0]?.[1];
    const names = group.map(([name]) => name);
    const subject = `${shortList(names)} ${names.length === 1 ? 'is' : 'are'}`;
    return cause ? { ...cause, nodes: names, message: `${subject} ${stateOf(cause)}` } : [];
  });
}

function causeOf(node: V1Node, ownId: string): SlotCause | undefined {
  if (isBeingRemoved(node)) return { cause: 'leaving' };
  const runId = rivalOn(node, ownId);
  if (runId !== undefined) return { cause: 'run', runId };
  if (!node.spec?.unschedulable) return readiness(node) === 'True' ? undefined : { cause: 'not-ready' };
  if (cordoningRun(node) !== undefined) return undefined;
  const manager = foreignCordon(node)?.manager;
  return isOurCordon(node)
    ? { cause: 'drain' }
    : { cause: 'cordon', ...(manager && { manager: printable(manager) }) };
}

function stateOf(state: SlotCause): string {
  switch (state.cause) {
    case 'run':
      return `held by run ${state.runId}`;
    case 'unreplaced':
      return `removed by run ${state.runId}, and not replaced`;
    case 'cordon':
      return `cordoned by ${state.manager ?? 'someone else'}`;
    case 'drain':
      return 'cordoned by a drain';
    case 'leaving':
      return 'being removed';
    case 'not-ready':
      return 'not Ready';
  }
}

/** How a program gets the slots back. */
export function adviceOnHolders(groups: readonly SlotHolders[]): string {
  // A run waits for a rival's node however many slots it has.
  const orRaise = groups.some(({ cause }) => cause === 'run') ? '' : ', or raise maxUnavailable';
  return [...groups.map(adviceOn), `Or name only the other nodes${orRaise}.`].join(' ');
}

function adviceOn(holders: SlotHolders): string {
  const all = holders.nodes.join(' ');
  switch (holders.cause) {
    case 'run':
    case 'unreplaced':
      return `Resume run ${holders.runId}, or give it up with abandonRun.`;
    case 'cordon':
      return `If that work is over, run kubectl uncordon ${all}.`;
    case 'drain':
      return `If that work is over, call uncordonNode for ${all}.`;
    case 'leaving':
      return 'Wait until that is done.';
    case 'not-ready':
      return `Repair ${shortList(holders.nodes)}.`;
  }
}
