import type { Logger, ObjectKey } from '@keelson/core';
import { brandError } from '@keelson/core/toolkit';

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
 * the key and not the change, so it must be idempotent. If it throws, the key is retried with exponential backoff.
 */
export type Reconcile<Key extends ObjectKey = ObjectKey> = (
  key: Key,
  context: ReconcileContext,
) => ReconcileResult | void | Promise<ReconcileResult | void>;

/** Throw it from a reconcile that cannot succeed until the object changes. It is logged, and not retried. */
export class TerminalError extends Error {
  static {
    brandError(this, 'TerminalError');
  }
}
