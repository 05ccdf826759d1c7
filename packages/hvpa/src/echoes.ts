// A first pass writes two children and a status. Their events would each cost another pass, with nothing to do.
import { getControllerOf, type KubeObject } from '@keelson/core';
import { generationChanged, type ObjectEvent, type Predicate } from '@keelson/runtime';
import type { Hvpa } from './api/hvpa.ts';
import { childName } from './children/create-child.ts';

/** Passes all but the creation of a child by this controller. One that has advice already is news. */
export function unlessOwnChild(kind: string): Predicate<KubeObject> {
  return ({ type, object }) => {
    const owner = type === 'added' && getControllerOf(object);
    if (!owner || object.metadata?.name !== childName(owner, kind, 0)) return true;
    const { status } = object as { status?: { desiredReplicas?: number; recommendation?: unknown } };
    return Boolean(status?.desiredReplicas || status?.recommendation);
  };
}

/** Passes all but an Hvpa's first status, if that only reports a completed pass. */
export function unlessFirstOutcome(event: ObjectEvent<Hvpa>): boolean {
  if (event.type !== 'modified' || event.previous.status || generationChanged(event)) return true;
  const { hpaScaleUpUpdatePolicy, lastScaling, overrideScaleUpStabilization } = event.object.status ?? {};
  return !hpaScaleUpUpdatePolicy || Boolean(lastScaling || overrideScaleUpStabilization);
}
