import type { V1Pod } from '@kubernetes/client-node';
import type { DrainContext } from '../evict/context.ts';
import { Prospects } from '../placement/prospects.ts';

/** For one drain: why a pod's replacement is certain not to start beside it. In any doubt, the surge is tried. */
export function foreseeSurges(): (pod: V1Pod, drain: DrainContext) => Promise<string | undefined> {
  let prospects: Prospects | undefined;
  return async (pod, drain) => {
    prospects ??= new Prospects(drain.client, {
      isDraining: (name) => drain.isDraining(name),
      signal: drain.signal,
    });
    const prospect = await prospects.of(pod, { surges: true, maxAgeMs: 5000 }).catch(() => undefined);
    return !prospect || ['beside', 'unknown'].includes(prospect.place)
      ? undefined
      : prospect.reasons.join('; ');
  };
}
