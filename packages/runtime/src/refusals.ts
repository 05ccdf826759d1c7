import { asKubeError, isTransient } from '@keelson/core';

// A server that is starting refuses even authorised users for a moment, and a new CRD takes one to be served.
const PATIENCE_MS = 5000;

/** Tells a mistake in the set-up, such as a missing permission, from a refusal that passes by itself. */
export class Refusals {
  #since: number | undefined;

  /** Notes a failure. True once there has been nothing but refusals for a while. */
  note(error: unknown): boolean {
    const code = asKubeError(error)?.code;
    if (isTransient(error) || code === 409 || code === 410) {
      this.reset();
      return false;
    }
    this.#since ??= performance.now();
    return performance.now() - this.#since >= PATIENCE_MS;
  }

  reset(): void {
    this.#since = undefined;
  }
}
