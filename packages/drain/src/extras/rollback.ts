import type { Drain } from '../loop/drain.ts';
import type { Extension } from '../loop/extension.ts';
import { restoreNode } from '../node/uncordon-node.ts';

/** Undoes the drain's marks on the node if it fails or is aborted. */
export function rollBackOnFailure(drain: Drain): Extension {
  return {
    async around(next) {
      try {
        await next();
      } catch (error) {
        await drain.cleanUp('roll back', async (signal) => {
          await drain.persist(() => restoreNode(drain.client, drain.nodeName, { signal }), signal);
          // Surged pods were put back in an earlier step.
          if (drain.cleanUpFailed) return;
          drain.rolledBack = true;
          drain.emit({ type: 'rolled-back' });
        });
        throw error;
      }
    },
  };
}
