import type { Logger, ObjectKey } from '@keelson/core';
import { brandError } from '@keelson/core/toolkit';

export interface ReconcileContext {
  /** Pass it to every call. It aborts on a timeout, on lost leadership and at the end of a stop's grace period. */
  signal: AbortSignal;
  /** Adds the controller's name and the key to each line. */
  logger: Logger;
}

export interface ReconcileResult {
  /** Reconciles the key again after this long, unless something causes that sooner. */
  requeueAfterMs?: number | undefined;
}

/**
 * Brings the world in line with one object, which may be gone. It is told the key and not what changed, so it
 * must be idempotent. If it throws, the key is tried again after a growing pause.
 */
export type Reconcile = (
  key: ObjectKey,
  context: ReconcileContext,
) => ReconcileResult | void | Promise<ReconcileResult | void>;

/** Throw it from a reconcile that cannot succeed until the object changes. It is logged, and not tried again. */
export class TerminalError extends Error {
  static {
    brandError(this, 'TerminalError');
  }
}
