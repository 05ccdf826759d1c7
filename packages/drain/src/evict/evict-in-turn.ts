import type { V1Pod } from '@kubernetes/client-node';
import {
  asKubeError,
  ConnectionError,
  type EvictOptions,
  isConflict,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  Pods,
} from '@keelson/core';
import { messageOf, nodeCrypto } from '@keelson/core/toolkit';
import { COUNTED_ON, FIELD_MANAGER } from '../facts/marks.ts';
import { isReady, isTerminating, uidOf } from '../facts/pods.ts';
import type { Turn } from '../workloads/siblings.ts';
import { type EvictionAnswer, evictOnce } from './evict-once.ts';

/** `contested`: the pod, or the sibling that it counts on, has changed since it was judged. */
export type TurnAnswer = EvictionAnswer | { kind: 'contested'; message: string; pauseMs: number };

const GIVE_WAY_MS = 2000;

/**
 * Sends one eviction. With a turn, it first writes to the sibling that it counts on, and evicts only if nobody has
 * written to the pod since it was read. So of two processes that count on each other's pods, at most one succeeds.
 */
export async function evictInTurn(
  client: Pick<KubeClient, 'evict' | 'patch'>,
  pod: V1Pod,
  turn: Turn | undefined,
  options: Pick<EvictOptions, 'gracePeriodSeconds' | 'signal'>,
): Promise<TurnAnswer> {
  if (!turn) return evictOnce(client, pod, options);
  const { signal } = options;
  const contested: TurnAnswer = {
    kind: 'contested',
    message: 'it takes turns with a sibling, and one of them has just changed',
    // Both may have lost. One gives way, so that they do not meet again.
    pauseMs: keyOf(pod).name > keyOf(turn.sibling).name ? GIVE_WAY_MS : 0,
  };
  const metadata = { annotations: { [COUNTED_ON]: nodeCrypto().randomUUID() } };
  try {
    const sibling = await client.patch(
      Pods,
      keyOf(turn.sibling),
      { type: 'merge', body: { metadata } },
      { fieldManager: FIELD_MANAGER, signal },
    );
    if (uidOf(sibling) !== uidOf(turn.sibling) || !isReady(sibling) || isTerminating(sibling))
      return contested;
  } catch (error) {
    signal?.throwIfAborted();
    if (isNotFound(error) || isConflict(error)) return contested;
    // As an error, this would pass for an eviction whose reply was lost.
    if (error instanceof ConnectionError) return { ...contested, message: error.message };
    // A role or a policy that forbids the write leaves the list as the only evidence.
    if (!asKubeError(error) || isTransient(error)) return { kind: 'error', message: messageOf(error), error };
  }
  const answer = await evictOnce(client, pod, { ...options, resourceVersion: turn.resourceVersion });
  return answer.kind === 'error' && isConflict(answer.error) ? contested : answer;
}
