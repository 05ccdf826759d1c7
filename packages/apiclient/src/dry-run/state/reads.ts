import { keyOf } from '@keelson/core';
import type { Wire } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import type { Outcome } from '../outcome.ts';
import { notAllowed, notFound } from '../api-errors.ts';
import { hasKnownScale, scaleOf } from './scale.ts';
import type { Slot } from './store.ts';
import type { Listing, View } from './view.ts';

export async function get(view: View, action: DryRunAction, signal: AbortSignal): Promise<Outcome> {
  const { resource, subresource } = action;
  const key = keyOf({ metadata: { namespace: action.namespace, name: action.name ?? '' } });
  const answer = (slot: Slot | undefined, shape = (object: Wire): Wire => object): Outcome =>
    slot?.object ? { reply: shape(slot.object) } : { failure: notFound(action), isUnhandled: !slot };
  if (subresource !== 'scale') return view.withSlot(resource, key, signal, answer);
  if (hasKnownScale(resource)) return view.withSlot(resource, key, signal, (slot) => answer(slot, scaleOf));
  const slot = view.store.recall(resource, key);
  if (slot?.object && !view.getter)
    throw notAllowed(`the scale of a ${resource.kind}. Answer it with a reactor`);
  return answer(slot && !slot.object ? slot : await view.getBeneath(action, signal));
}

export async function list(view: View, action: DryRunAction, signal: AbortSignal): Promise<Outcome> {
  const beneath = await view.listBeneath(action, signal);
  return { reply: listReply(action, view.overlay(action, beneath)), isUnhandled: !beneath && !!view.getter };
}

export function listReply({ resource }: DryRunAction, { items, resourceVersion }: Listing): Wire {
  return {
    apiVersion: resource.apiVersion,
    kind: `${resource.kind}List`,
    metadata: { resourceVersion },
    items,
  };
}
