import { asKubeError, type Logger, type ObjectKey } from '@keelson/core';
import { brandError, isRecord, quote } from '@keelson/core/toolkit';

export interface ReconcileContext {
  /** Pass it to every call. It aborts on a timeout, on lost leadership and at the end of a stop's grace period. */
  signal: AbortSignal;
  /** Adds the controller's name and the key to each line. */
  logger: Logger;
}

export interface ReconcileResult {
  /** Reconciles the key again after this long, or sooner if a change triggers it. */
  requeueAfterMs?: number | undefined;
}

/**
 * Moves the actual state towards the state that one object asks for. The object may have been deleted. It receives
 * the key and not the change, so it must be idempotent. If it throws, the key is retried with exponential backoff,
 * and no sooner than a `retryAfterMs` on the error or on one of its causes says.
 */
export type Reconcile<Key extends ObjectKey = ObjectKey> = (
  key: Key,
  context: ReconcileContext,
) => ReconcileResult | void | Promise<ReconcileResult | void>;

/** A `Reconcile` may have a function here that overrules the controller's predicate, unless it returns `undefined`. */
export const OWN_TRIGGERS: unique symbol = Symbol.for('keelson.ownTriggers');

/** Throw it from a reconcile that cannot succeed until the object changes. It is logged, and not retried. */
export class TerminalError extends Error {
  static {
    brandError(this, 'TerminalError');
  }
}

const MAX_CAUSES = 10;

/** The pause that a result asks for. It throws if the result asks in a way that would be ignored, as Go's fields would. */
export function requeueDelayOf(result: unknown): number | undefined {
  if (!isRecord(result)) return undefined;
  const { requeueAfterMs } = result;
  if (requeueAfterMs === undefined) {
    const field = Object.keys(result).find((name) => /^requeue/i.test(name) && result[name]);
    if (field)
      throw new TypeError(`A result cannot have the field ${quote(field)}. Return { requeueAfterMs }.`);
    return undefined;
  }
  if (typeof requeueAfterMs !== 'number' || Number.isNaN(requeueAfterMs))
    throw new TypeError(`requeueAfterMs must be a number, but is ${quote(requeueAfterMs)}.`);
  // A deadline minus the present is easily negative, and means "now".
  return Math.max(1, requeueAfterMs);
}

/** The longest pause that an error, or one of its causes, asks for. */
export function retryDelayOf(thrown: unknown): number {
  let delayMs = 0;
  for (
    let error = thrown, count = 0;
    isRecord(error) && count < MAX_CAUSES;
    error = error['cause'], count++
  ) {
    const asked = error['retryAfterMs'] ?? asKubeError(error)?.retryAfterMs;
    if (typeof asked === 'number' && Number.isFinite(asked)) delayMs = Math.max(delayMs, asked);
  }
  return delayMs;
}
