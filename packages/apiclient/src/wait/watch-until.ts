import {
  type Abortable,
  createScope,
  formatKey,
  isForbidden,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  listWatch,
  messageOf,
  type Resource,
  type Selection,
} from '@keelson/core';
import { WaitTimeoutError } from '../deadline/wait-timeout-error.ts';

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

// Someone is waiting, so come back soon after an outage.
const BACKOFF = { initialMs: 100, maxMs: 2000 };

/** Watches a selection until its state reaches the goal, and resolves to that state. */
export async function watchUntil<T extends KubeObject, State>(
  client: Pick<KubeClient, 'list' | 'watch'>,
  resource: Resource<T>,
  goal: Goal<T, State>,
  { timeoutMs = DEFAULT_WAIT_TIMEOUT_MS, signal }: WaitOptions,
): Promise<State> {
  const scope = createScope({ signal, timeoutMs });
  const events = listWatch(client, resource, {
    ...goal.selection,
    signal: scope.signal,
    backoff: BACKOFF,
    keepTrying: true,
  });
  const objects = new Map<string, T>();
  let seen: { state: State } | undefined;
  let cause: unknown;
  let sawOutage = false;
  try {
    for (;;) {
      const { value: event } = await events.next();
      if (event.type === 'error') {
        cause = event.error;
        sawOutage ||= isTransient(cause);
        // A server that is starting refuses even those who have the right, so after an outage nothing is final.
        if (!sawOutage && (!seen || isForbidden(cause))) throw event.error;
        continue;
      }
      if (event.type === 'deleted') objects.delete(formatKey(keyOf(event.object)));
      else if (event.type !== 'synced') objects.set(formatKey(keyOf(event.object)), event.object);
      // In the middle of a list, the objects add up to a state that the cluster never had.
      if (event.type !== 'synced' && (!seen || event.missed)) continue;
      cause = undefined;
      seen = { state: goal.stateOf(objects.values()) };
      if (goal.isReached(seen.state)) return seen.state;
    }
  } catch (error) {
    if (!scope.timedOut) throw error;
    const sentences = [
      `Timed out after ${timeoutMs} ms waiting for ${goal.subject}.`,
      seen ? `Last state: ${goal.describe(seen.state)}.` : 'No list was answered.',
      ...(cause === undefined ? [] : [`Last error: ${messageOf(cause)}`]),
    ];
    throw new WaitTimeoutError(sentences.join(' '), { lastState: seen?.state, cause });
  } finally {
    scope.close('finished');
    await events.return(undefined as never);
  }
}
