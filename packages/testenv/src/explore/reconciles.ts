import { AsyncLocalStorage } from 'node:async_hooks';
import { tracingChannel } from 'node:diagnostics_channel';
import { formatKey, type ObjectKey } from '@keelson/core';
import { summarize } from './report.ts';

/** One reconcile, as a controller of `@keelson/runtime` traces it. */
export interface Trace {
  readonly controller: string;
  readonly plural: string;
  readonly key: ObjectKey;
  readonly error?: unknown;
  readonly result?: { requeueAfterMs?: number };
}

const channel = tracingChannel('keelson:reconcile');
// Explorations can run side by side, and an operator may build a client of its own.
const starter = new AsyncLocalStorage<Reconciles>();

/** What the controllers of one start of the operator are doing. Requests do not show a slow outside call or a throw. */
export class Reconciles {
  readonly #patienceMs: number;
  readonly #running = new Set<Trace>();
  readonly #last = new Map<string, Trace>();

  constructor(patienceMs: number) {
    this.#patienceMs = patienceMs;
  }

  /** Those under way, without polls: an operator that polls many objects would always be busy. */
  get running(): Trace[] {
    return [...this.#running].filter((trace) => !this.#polls(this.#last.get(nameOf(trace))));
  }

  /** The last attempts that threw. A `TerminalError` is the operator's own verdict on its input. */
  get failing(): Trace[] {
    return [...this.#last.values()].filter(
      (trace) => 'error' in trace && (trace.error as Error | undefined)?.name !== 'TerminalError',
    );
  }

  /** A retry or a poll is due, or the operator is of a kind that tells us nothing. */
  get mayActLater(): boolean {
    const last = [...this.#last.values()];
    return last.length === 0 || this.failing.length > 0 || last.some((trace) => this.#polls(trace));
  }

  /** Calls `start`, and follows the reconciles that come of it until the signal aborts. */
  follow<T>(start: () => T, signal: AbortSignal): T {
    const onStart = (trace: unknown): void => {
      if (starter.getStore() === this) this.#running.add(trace as Trace);
    };
    const onEnd = (trace: unknown): void => {
      if (this.#running.delete(trace as Trace)) this.#last.set(nameOf(trace as Trace), trace as Trace);
    };
    channel.start.subscribe(onStart);
    channel.asyncStart.subscribe(onEnd);
    signal.addEventListener('abort', () => {
      channel.start.unsubscribe(onStart);
      channel.asyncStart.unsubscribe(onEnd);
    });
    return starter.run(this, start);
  }

  #polls(trace: Trace | undefined): boolean {
    return (trace?.result?.requeueAfterMs ?? Infinity) <= this.#patienceMs;
  }
}

export function nameOf({ controller, key }: Trace): string {
  return `reconcile of ${formatKey(key)} by ${controller}`;
}

export function describeFailure(trace: Trace): string {
  return `The ${nameOf(trace)} keeps throwing: ${summarize(trace.error)}`;
}
