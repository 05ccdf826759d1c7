import { messageOf, withDeadline } from '@keelson/core/toolkit';
import { removeAnnotations } from '../live/edit.ts';
import { CHECKPOINT } from '../facts/marks.ts';
import type { Feature } from './feature.ts';

// Short, since a reconciler is waiting for the step to end.
const SAVE_TIMEOUT_MS = 5000;

/** Saves the checkpoint when a step ends early, and removes it once the node is drained. */
export const checkpoint: Feature = {
  run: (drain) => ({
    async around(next) {
      try {
        await next();
      } catch (error) {
        await withDeadline({ timeoutMs: SAVE_TIMEOUT_MS }, (signal) => drain.checkpoint.save(signal)).catch(
          (cause: unknown) =>
            drain.warn(`could not save the checkpoint for the next step: ${messageOf(cause)}`),
        );
        throw error;
      }
      if (drain.node && removeAnnotations(drain.node, CHECKPOINT))
        await drain.editNode((node) => removeAnnotations(node, CHECKPOINT));
    },
  }),
};
