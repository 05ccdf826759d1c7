import type { V1Node } from '@kubernetes/client-node';
import { findCondition } from '@keelson/core';
import { addOrUpdateCondition, updateNodeConditions } from '@keelson/nodeops';
import type { Drain } from '../evict/drain.ts';
import { DRAIN_IN_PROGRESS, DRAINED, REASON_PREFIX } from '../facts/marks.ts';

const MESSAGES = {
  Started: 'The node is being drained.',
  Completed: 'Every pod that had to leave the node has left.',
  Stopped: 'The drain failed or was cancelled before the node was empty.',
};

export function isMarkedDrained(node: V1Node | undefined): boolean {
  return node !== undefined && findCondition(node, DRAINED)?.reason === `${REASON_PREFIX}Completed`;
}

/** The types of the node's conditions that a drain wrote. */
export function ourConditions(node: V1Node): string[] {
  return [DRAINED, DRAIN_IN_PROGRESS].filter((type) =>
    findCondition(node, type)?.reason?.startsWith(REASON_PREFIX),
  );
}

/** Shows the drain in the Node conditions `DrainInProgress` and `Drained`. */
export async function writeConditions(
  drain: Drain,
  phase: keyof typeof MESSAGES,
  signal: AbortSignal = drain.signal,
): Promise<void> {
  await drain.liveNode.edit(() => undefined, signal);
  const { client, nodeName, node } = drain;
  if (!node) return;
  const shared = { reason: REASON_PREFIX + phase, message: MESSAGES[phase] };
  const wanted = [
    { type: DRAIN_IN_PROGRESS, status: phase === 'Started' ? 'True' : 'False', ...shared },
    { type: DRAINED, status: phase === 'Completed' ? 'True' : 'False', ...shared },
  ];
  const updated = wanted.reduce(addOrUpdateCondition, node);
  try {
    // This write carries the node's UID, so a new node with the same name is never marked as drained.
    await drain.writeNode(
      (options) => updateNodeConditions(client, nodeName, node, updated, options),
      signal,
    );
  } catch (error) {
    await drain.liveNode.edit(() => undefined, signal);
    if (drain.node) throw error;
  }
}
