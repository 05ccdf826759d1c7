import { cloneObject } from '@keelson/core';
import type { V1Node, V1NodeCondition } from '@kubernetes/client-node';

/**
 * A copy of the list with `condition` last, in place of any of its type. The old `lastTransitionTime` stays if
 * status and reason are unchanged. No time is filled in, and a condition without type or status changes nothing.
 */
export function cloneAndAddCondition(
  conditions: readonly V1NodeCondition[] | null | undefined,
  condition: V1NodeCondition,
): V1NodeCondition[] {
  const copies = cloneObject([...(conditions ?? [])]);
  if (!condition.type || !condition.status) return copies;
  const added = cloneObject(condition);
  const old = copies.findLast((other) => other.type === added.type && !isTransition(other, added));
  if (old?.lastTransitionTime) added.lastTransitionTime = old.lastTransitionTime;
  else if (old) delete added.lastTransitionTime;
  return [...copies.filter((other) => other.type !== added.type), added];
}

/** A copy of the node with the condition added as by `cloneAndAddCondition`. */
export function addOrUpdateCondition(node: V1Node, condition: V1NodeCondition): V1Node {
  const copy = cloneObject(node);
  copy.status = { ...copy.status, conditions: cloneAndAddCondition(node.status?.conditions, condition) };
  return copy;
}

export function isTransition(from: V1NodeCondition, to: V1NodeCondition): boolean {
  return from.status !== to.status || (from.reason ?? '') !== (to.reason ?? '');
}
