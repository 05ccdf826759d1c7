import type { Logger } from '@keelson/core';
import { quote, untilAborted, withDeadline } from '@keelson/core/toolkit';

/** It fails if it returns `false`, throws, or has not settled when its signal aborts. */
export type ReadyCheck = (options: { signal: AbortSignal }) => unknown;

// The kubelet's default probe timeout is one second.
const TIMEOUT_MS = 900;

export class ReadyChecks {
  readonly #checks = new Map<string, ReadyCheck>();

  add(name: string, check: ReadyCheck): void {
    if (typeof name !== 'string' || !name || typeof check !== 'function') {
      throw new TypeError('addReadyCheck needs a name and a function.');
    }
    if (this.#checks.has(name))
      throw new Error(`There is already a ready check named ${quote(name)}. Choose another name.`);
    this.#checks.set(name, check);
  }

  /** The names of the checks that fail. Their errors go only to the log, since the probe needs no credentials. */
  async failing(logger: Logger): Promise<string[]> {
    const outcomes = [...this.#checks].map(async ([name, check]) => {
      try {
        const result = await withDeadline({ timeoutMs: TIMEOUT_MS }, (signal) =>
          untilAborted(Promise.resolve(check({ signal })), signal),
        );
        return result === false ? [name] : [];
      } catch (error) {
        logger.warn({ err: error, check: name }, 'A ready check failed');
        return [name];
      }
    });
    return (await Promise.all(outcomes)).flat();
  }
}
