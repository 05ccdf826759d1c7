import { brandError } from '@keelson/core';

/** A wait, or a write that kept trying, ran out of time. `cause` is the last error, if one was still standing. */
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
