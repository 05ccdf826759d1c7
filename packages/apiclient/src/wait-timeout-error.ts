import { brandError, messageOf } from '@keelson/core/toolkit';

/** A wait, or a write that kept trying, ran out of time. `cause` is the last error, unless a later attempt succeeded. */
export class WaitTimeoutError extends Error {
  static {
    brandError(this, 'WaitTimeoutError');
  }

  readonly #lastState: unknown;

  constructor(message: string, { lastState, cause }: { lastState?: unknown; cause?: unknown } = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.#lastState = lastState;
  }

  /** The object, or the objects, that a watch saw last. It may be a Secret, so loggers do not find it. */
  get lastState(): unknown {
    return this.#lastState;
  }
}

/** The error of something that was retried until its deadline. `activity` is such as `waiting for the kubelet`. */
export function timedOut(activity: string, timeoutMs: number, cause: unknown): WaitTimeoutError {
  const detail =
    cause === undefined ? 'The first attempt did not finish.' : `Last error: ${messageOf(cause)}`;
  return new WaitTimeoutError(`Timed out after ${timeoutMs} ms ${activity}. ${detail}`, { cause });
}
