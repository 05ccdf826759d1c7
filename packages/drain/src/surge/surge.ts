import type { Feature } from '../node/feature.ts';
import { Surges } from './run-surges.ts';

/** Starts a pod's replacement first, and puts back every surged pod that is still there when the drain ends. */
export const surge: Feature = {
  // Also without the option, since a drain that was killed may have left a surge to finish.
  run(drain, options) {
    const surges = new Surges(drain, options);
    return {
      async around(next) {
        try {
          await next();
        } finally {
          if (!drain.isPaused) await surges.restoreIfAnyIsOut();
        }
      },
      afterEarlyFailure: () => surges.restore(),
      remove: (turn, signal, next) => surges.remove(turn, signal, next),
    };
  },
};
