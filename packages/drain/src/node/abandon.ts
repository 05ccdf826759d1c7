import { shortList } from '@keelson/core/toolkit';
import { isReplacedByName, isTerminating, NOT_REPLACED, podName } from '../facts/pods.ts';
import type { Feature } from './feature.ts';

/** Says which pods of an abandoned node will not run again by themselves. */
export const abandon: Feature = {
  run: (drain) => ({
    async around(next) {
      await next();
      const held = drain.pods().filter((pod) => isReplacedByName(pod) && isTerminating(pod));
      if (drain.isAbandoned && held.length > 0)
        drain.warn(`${shortList(held.map(podName))}: ${NOT_REPLACED}.`);
    },
  }),
};
