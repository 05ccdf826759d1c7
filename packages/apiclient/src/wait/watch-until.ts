import {
  type Abortable,
  asKubeError,
  type KubeClient,
  type KubeObject,
  type Resource,
  type Selection,
} from '@keelson/core';
import { checkClient, LiveSet, messageOf, withDeadline } from '@keelson/core/toolkit';
import { WaitTimeoutError } from '../wait-timeout-error.ts';

/** How long to wait. */
export interface WaitOptions extends Abortable {
  /** Past it, the wait rejects with a `WaitTimeoutError`. May be `Infinity`. Default 300,000, or a waiter's own. */
  timeoutMs?: number | undefined;
}

export const DEFAULT_WAIT_TIMEOUT_MS = 300_000;

interface Goal<T, State> {
  /** Completes "waiting for ...". */
  subject: string;
  selection: Selection;
  /** What the caller cares about, of the selected objects. */
  stateOf(objects: Iterable<T>): State;
  isReached(state: State): boolean;
  describe(state: State): string;
}

// A wait may be long, and each renewal of its watch is a request.
const IDLE_TIMEOUT_MS = 120_000;

/** Watches a selection until its state reaches the goal, and resolves to that state. */
export async function watchUntil<T extends KubeObject, State>(
  client: Pick<KubeClient, 'list' | 'watch'>,
  resource: Resource<T>,
  goal: Goal<T, State>,
  { timeoutMs = DEFAULT_WAIT_TIMEOUT_MS, signal }: WaitOptions,
): Promise<State> {
  checkClient(client);
  let objects: LiveSet<T> | undefined;
  let seen: { state: State; isReached: boolean } | undefined;

  // Runs on every event, so that a state which holds only for a moment is not missed.
  function onChange(): void {
    if (!objects?.isCurrent || seen?.isReached) return;
    const state = goal.stateOf(objects.objects.values());
    seen = { state, isReached: goal.isReached(state) };
  }

  function onTimeout(): never {
    const cause = objects?.lastError;
    const sentences = [
      `Timed out after ${timeoutMs} ms waiting for ${goal.subject}.`,
      seen ? `Last state: ${goal.describe(seen.state)}.` : 'The first list request did not finish.',
      ...(cause === undefined ? [] : [`Last error: ${messageOf(cause)}`]),
    ];
    throw new WaitTimeoutError(sentences.join(' '), { lastState: seen?.state, cause });
  }

  return withDeadline({ signal, timeoutMs, onTimeout }, async (watching) => {
    objects = new LiveSet(client, resource, {
      ...goal.selection,
      signal: watching,
      idleTimeoutMs: IDLE_TIMEOUT_MS,
      afterOutageOnly: true,
      // A starting server serves custom resources a moment after the built-in ones.
      isStartupError: (error) => [401, 403, 404].includes(asKubeError(error)?.code ?? 0),
      onChange,
    });
    await objects.until(() => seen?.isReached === true);
    return seen?.state as State;
  });
}
