import type { Feature } from './feature.ts';
import { rollBackNode } from './uncordon.ts';

/** Undoes the other features' marks on the node if the drain fails or is aborted. */
export const rollback: Feature = {
  run(drain, options) {
    if (!options.rollback) return undefined;
    const { client, nodeName } = drain;
    const rollBack = (uid: string | undefined): Promise<void> =>
      drain.cleanUp('roll back', async (signal) => {
        await drain.retry(() => rollBackNode(client, nodeName, { signal, uid, runId: undefined }), signal);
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
