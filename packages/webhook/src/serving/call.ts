import type { Logger, Resource } from '@keelson/core';
import { createScope, messageOf, printable, type Scope, untilAborted } from '@keelson/core/toolkit';

export const MAX_MESSAGE_LENGTH = 4096;

/** The deadline of one request. It costs a timer only if the handler is async or asks for the signal. */
export class Call {
  readonly logger: Logger | undefined;
  readonly #stopping: AbortSignal;
  readonly #timeoutMs: number;
  readonly #startedAt = performance.now();
  #scope: Scope | undefined;
  #isClosed = false;

  constructor(stopping: AbortSignal, timeoutMs: number, logger: Logger | undefined) {
    this.logger = logger;
    this.#stopping = stopping;
    this.#timeoutMs = timeoutMs;
  }

  get signal(): AbortSignal {
    if (!this.#scope) {
      const timeoutMs = Math.max(0, this.#timeoutMs - (performance.now() - this.#startedAt));
      this.#scope = createScope({ signal: this.#stopping, timeoutMs });
      if (this.#isClosed) this.#scope.close();
    }
    return this.#scope.signal;
  }

  /** Waits for a handler's promise, but not past the deadline. */
  limit<T>(promise: PromiseLike<T>): Promise<T> {
    return untilAborted(Promise.resolve(promise), this.signal);
  }

  /** Logs a handler's failure, and words it for the client. */
  explain(
    error: unknown,
    { webhook, resource }: { webhook: string; resource?: Resource },
  ): { result: 'error' | 'timeout'; message: string } {
    const timedOut = this.#scope?.timedOut === true;
    // A parser's error quotes its input, and the input is a Secret's value.
    const isSecret =
      resource?.apiVersion === 'v1' && resource.kind === 'Secret' && !(error instanceof HandlerMisuse);
    let message: string;
    if (timedOut) message = `The handler did not finish in ${Math.round(this.#timeoutMs)} ms.`;
    else if (this.#stopping.aborted) message = 'The webhook server is stopping. Try again.';
    else if (isSecret)
      message = 'The handler failed. Its error is withheld, since it could quote the Secret.';
    else message = `The handler failed: ${printable(describe(error).slice(0, MAX_MESSAGE_LENGTH))}`;
    this.logger?.error(
      { webhook, problem: message, ...(!isSecret && { err: error }) },
      'A webhook handler failed',
    );
    return { result: timedOut ? 'timeout' : 'error', message };
  }

  close(): void {
    this.#isClosed = true;
    this.#scope?.close();
  }
}

/** A handler returned what it should not, or a request is past a limit. The message is ours, and holds no data. */
export class HandlerMisuse extends TypeError {}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

function describe(error: unknown): string {
  try {
    return String(messageOf(error));
  } catch {
    return 'it threw a value that has no text';
  }
}
