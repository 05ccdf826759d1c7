import type { V1ManagedFieldsEntry, V1Node } from '@kubernetes/client-node';
import { findCondition, toMillis } from '@keelson/core';
import { isBeingRemoved } from './autoscalers.ts';
import { CORDONED, DEADLINE_FIELD_MANAGER, FIELD_MANAGER } from './marks.ts';

/** Our mark outlives a `kubectl uncordon`, so the field's owner is checked too. */
export function isOurCordon(node: V1Node): boolean {
  return Boolean(node.spec?.unschedulable && node.metadata?.annotations?.[CORDONED] && !foreignCordon(node));
}

/** Whoever has cordoned it or marked it for removal may evict its pods at any moment. */
export function mayBeEmptied(node: V1Node): boolean {
  return Boolean(node.spec?.unschedulable) || isBeingRemoved(node);
}

/** The server's record of another manager having cordoned the node. */
export function foreignCordon(node: V1Node): V1ManagedFieldsEntry | undefined {
  return cordonOwners(node).find(
    ({ manager }) => manager !== FIELD_MANAGER && manager !== DEADLINE_FIELD_MANAGER,
  );
}

export function cordonOwners(node: V1Node): V1ManagedFieldsEntry[] {
  return (node.metadata?.managedFields ?? []).filter(
    ({ fieldsV1 }) => fieldsV1?.['f:spec']?.['f:unschedulable'],
  );
}

/** `True`, `False`, or `Unknown` for a node that has stopped reporting. */
export function readiness(node: V1Node): string | undefined {
  return findCondition(node, 'Ready')?.status;
}

/** The time that an annotation holds. */
export function timeIn(node: V1Node | undefined, annotation: string): number | undefined {
  return toMillis(node?.metadata?.annotations?.[annotation]);
}
