import { type Abortable, editObject, type KubeClient, type KubeObject, Pods } from '@keelson/core';
import type { V1Pod } from '@kubernetes/client-node';

/** Stored data: the README documents its format. */
const MOVE_ANNOTATION = 'eviction-guard.keelson.dev/move';

/** How long a move may take. */
export const MOVE_TIMEOUT_MS: number = 5 * 60_000;
/** How long evictions pass after a move has failed, before one may start another. */
const STAND_ASIDE_MS = 10 * 60_000;
/** Time for the leader to undo a late move. After it, evictions pass even if there is no leader. */
const UNDO_MS = 30_000;

/** An eviction that the guard has taken over. It is all of the guard's state. */
export interface Move {
  /** The pod's, so that a copy of the pod is not moved. */
  uid: string | undefined;
  deadline: Date;
  gracePeriodSeconds?: number | undefined;
  gaveUp?: boolean | undefined;
}

export function readMove({ metadata }: Pick<KubeObject, 'metadata'>): Move | undefined {
  try {
    const stored = JSON.parse(metadata?.annotations?.[MOVE_ANNOTATION] ?? 'null');
    const deadline = new Date(stored?.deadline);
    return stored?.uid === metadata?.uid && deadline.getTime() > 0 ? { ...stored, deadline } : undefined;
  } catch {
    return undefined;
  }
}

/** Stores what `change` makes of the pod's current move, and resolves to that. */
export async function editMove(
  client: KubeClient,
  pod: V1Pod,
  change: (move: Move | undefined) => Move | undefined,
  options: Abortable,
): Promise<Move | undefined> {
  const edit = (draft: V1Pod): void => {
    const move = change(readMove(draft));
    const annotations = ((draft.metadata ??= {}).annotations ??= {});
    if (move) annotations[MOVE_ANNOTATION] = JSON.stringify(move);
    else delete annotations[MOVE_ANNOTATION];
  };
  return readMove((await editObject(client, Pods, pod, edit, options)).object);
}

export function holdsEvictions({ gaveUp, deadline }: Move): boolean {
  return !gaveUp && Date.now() < deadline.getTime() + UNDO_MS;
}

/** How much longer a move that has failed is remembered. */
export function standsAsideForMs({ deadline }: Move): number {
  return deadline.getTime() + STAND_ASIDE_MS - Date.now();
}
