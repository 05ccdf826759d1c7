import type { V1Pod } from '@kubernetes/client-node';
import { getControllerOf } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import { isFinished, isTerminating, podName } from '../facts/pods.ts';
import type { Feature } from './feature.ts';

export const NOT_REPLACED: string =
  'a StatefulSet does not replace a pod of an unreachable node until the node or the pod object is deleted';

/** Its controller waits until the pod object is deleted, which does not happen while the kubelet is unreachable. */
export function isReplacedByName(pod: V1Pod): boolean {
  return getControllerOf(pod)?.kind === 'StatefulSet' && !isFinished(pod);
}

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
