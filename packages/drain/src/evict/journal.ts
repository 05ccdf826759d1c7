import { isForbidden, isUnauthorized } from '@keelson/core';
import { messageOf, notify, printable } from '@keelson/core/toolkit';
import type { DrainEvent, DrainProgress, DrainWait } from '../report.ts';

/** A drain's progress events, warnings and unresolved faults. */
export class Journal {
  waiting: DrainWait | undefined;
  readonly warnings: Set<string> = new Set();
  readonly #nodeName: string;
  readonly #onProgress: ((event: DrainEvent) => unknown) | undefined;
  /** By the request or watch that is being retried. The latest comes last. */
  readonly #faults = new Map<object, unknown>();

  constructor(nodeName: string, onProgress: ((event: DrainEvent) => unknown) | undefined) {
    this.#nodeName = nodeName;
    this.#onProgress = onProgress;
  }

  /** A fault that is still being retried. It explains a timeout. */
  get fault(): unknown {
    return this.accessDenied ?? [...this.#faults.values()].at(-1);
  }

  /** A 401 or 403 that is still being retried, in case the server is only starting. */
  get accessDenied(): unknown {
    return [...this.#faults.values()].find((error) => isForbidden(error) || isUnauthorized(error));
  }

  noteFault(source: object, error: unknown): void {
    this.#faults.delete(source);
    this.#faults.set(source, error);
  }

  noteRetry(source: object, error: unknown): void {
    this.noteFault(source, error);
    this.emit({ type: 'retrying', message: printable(messageOf(error)) });
  }

  clearFault(source: object): void {
    this.#faults.delete(source);
  }

  showWait(wait: DrainWait | undefined): void {
    const hasChanged = JSON.stringify(wait) !== JSON.stringify(this.waiting);
    this.waiting = wait;
    if (wait && hasChanged) this.emit({ type: 'waiting', ...wait });
  }

  warn(message: string): void {
    this.warnings.add(printable(message));
  }

  /** For an event that costs something to make. */
  emitLazily(make: () => DrainProgress): void {
    if (this.#onProgress) this.emit(make());
  }

  emit(step: DrainProgress): void {
    if (!this.#onProgress) return;
    notify(async () => {
      try {
        await this.#onProgress?.({ ...step, node: this.#nodeName });
      } catch (error) {
        this.warn(`onProgress threw: ${messageOf(error)}`);
      }
    });
  }
}
