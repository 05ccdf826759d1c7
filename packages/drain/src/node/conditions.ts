import type { V1Node } from '@kubernetes/client-node';
import { findCondition } from '@keelson/core';
import { addOrUpdateCondition, updateNodeConditions } from '@keelson/nodeops';
import type { DrainContext } from '../evict/context.ts';
import { DRAIN_IN_PROGRESS, DRAINED, REASON_PREFIX } from '../facts/marks.ts';
import type { Feature } from './feature.ts';

const MESSAGES = {
  Started: 'The node is being drained.',
  Completed: 'Every pod that had to leave the node has left.',
  Stopped: 'The drain failed or was cancelled before the node was empty.',
};

/** Shows the drain in the Node conditions `DrainInProgress` and `Drained`. */
export const conditions: Feature = {
  run(drain, options) {
    if (!options.conditions) return undefined;
    return {
      async around(next) {
        // A reconciler that checks a drained node again must not flip its conditions each time.
        const staysDrained =
          drain.wasEmpty &&
          drain.node &&
          findCondition(drain.node, DRAINED)?.reason === `${REASON_PREFIX}Completed`;
        try {
          if (!staysDrained) await write(drain, 'Started', drain.signal);
          await next();
          await write(drain, 'Completed', drain.signal);
        } catch (error) {
          // A rollback removes them anyway.
          if (!drain.isPaused && !options.rollback)
            await drain.cleanUp("update the node's conditions", (signal) => write(drain, 'Stopped', signal));
          throw error;
        }
      },
    };
  },
};

/** The types of the node's conditions that a drain wrote. */
export function ourConditions(node: V1Node): string[] {
  return [DRAINED, DRAIN_IN_PROGRESS].filter((type) =>
    findCondition(node, type)?.reason?.startsWith(REASON_PREFIX),
  );
}

async function write(drain: DrainContext, phase: keyof typeof MESSAGES, signal: AbortSignal): Promise<void> {
  await drain.refreshNode(signal);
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
    await drain.refreshNode(signal);
    if (drain.node) throw error;
  }
}
