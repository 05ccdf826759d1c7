import { isNotFound } from '@keelson/core';
import { addOrUpdateConditionsOnNode } from '@keelson/nodeops';
import type { Drain } from '../loop/drain.ts';
import type { Extension } from '../loop/extension.ts';
import { DRAIN_IN_PROGRESS, DRAINED, REASON_PREFIX } from '../node/marks.ts';

const MESSAGES = {
  Started: 'The node is being drained.',
  Completed: 'Every pod that had to leave the node has left.',
  Stopped: 'The drain failed or was cancelled before the node was empty.',
};

/** Shows the drain in the Node conditions `DrainInProgress` and `Drained`. */
export function keepConditions(drain: Drain): Extension {
  const write = async (phase: keyof typeof MESSAGES, signal: AbortSignal): Promise<void> => {
    if (drain.nodeDeleted) return;
    const shared = { reason: REASON_PREFIX + phase, message: MESSAGES[phase] };
    const conditions = [
      { type: DRAIN_IN_PROGRESS, status: phase === 'Started' ? 'True' : 'False', ...shared },
      { type: DRAINED, status: phase === 'Completed' ? 'True' : 'False', ...shared },
    ];
    try {
      await drain.markNode(
        (options) => addOrUpdateConditionsOnNode(drain.client, drain.nodeName, conditions, options),
        signal,
      );
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
  };
  return {
    async around(next) {
      try {
        await write('Started', drain.signal);
        await next();
        await write('Completed', drain.signal);
      } catch (error) {
        // A rollback removes them anyway.
        if (!drain.options.rollback)
          await drain.cleanUp("update the node's conditions", (signal) => write('Stopped', signal));
        throw error;
      }
    },
  };
}
