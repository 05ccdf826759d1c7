import type { Feature } from './feature.ts';
import { undoOnNode } from './restore-node.ts';

/** Undoes the other features' marks on the node if the drain fails or is aborted. */
export function rollback(others: readonly Feature[]): Feature {
  return {
    run(drain, options) {
      if (!options.rollback) return undefined;
      const { client, nodeName } = drain;
      const rollBack = (uid: string | undefined): Promise<void> =>
        drain.cleanUp('roll back', async (signal) => {
          await drain.retry(() => undoOnNode(others, client, nodeName, { signal, uid }), signal);
          // Surged pods were put back in an earlier clean-up.
          if (drain.hasCleanUpFailed) return;
          drain.note({ rolledBack: true });
          drain.emit({ type: 'rolled-back' });
        });
      return {
        async around(next) {
          const uid = drain.node?.metadata?.uid;
          try {
            await next();
          } catch (error) {
            if (!drain.isPaused) await rollBack(uid);
            throw error;
          }
        },
      };
    },
  };
}
