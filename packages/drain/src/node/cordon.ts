import type { V1ManagedFieldsEntry, V1Node } from '@kubernetes/client-node';
import { type Abortable, findCondition, type KubeClient, Nodes } from '@keelson/core';
import { edit, FIELD_MANAGER } from '../live/edit.ts';
import { CORDONED, STARTED_AT } from './marks.ts';

/** Resolves to the stored node, or to nothing if it is gone. Someone else's cordon is left unmarked. */
export function cordon(
  client: Pick<KubeClient, 'get' | 'patch'>,
  node: V1Node,
  options: Abortable,
): Promise<V1Node | undefined> {
  // A start time on a schedulable node is left from an earlier drain.
  const change = {
    metadata: { annotations: { [CORDONED]: 'true', [STARTED_AT]: null } },
    spec: { unschedulable: true },
  };
  return edit(client, Nodes, node, (current) => (current.spec?.unschedulable ? undefined : change), options);
}

/** Our mark outlives a `kubectl uncordon`, so the field's owner is checked too. */
export function isOurCordon(node: V1Node): boolean {
  return Boolean(node.spec?.unschedulable && node.metadata?.annotations?.[CORDONED] && !foreignCordon(node));
}

/** The server's record of another manager having cordoned the node. */
export function foreignCordon(node: V1Node): V1ManagedFieldsEntry | undefined {
  return node.metadata?.managedFields?.find(
    ({ manager, fieldsV1 }) => manager !== FIELD_MANAGER && fieldsV1?.['f:spec']?.['f:unschedulable'],
  );
}

/** `True`, `False`, or `Unknown` for a node that has stopped reporting. */
export function readiness(node: V1Node): string | undefined {
  return findCondition(node, 'Ready')?.status;
}
