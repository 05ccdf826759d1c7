import { sleep } from '@keelson/core';
import { nameOf, Reconciles } from './reconciles.ts';

export const TICK_MS = 25;
const MAX_RETRY_WAIT_MS = 1000;
const REMEMBERED_REQUESTS = 3;

/**
 * Tells how long the operator has been quiet. It counts timer ticks, not wall time, so a stalled process or a
 * slow reply never passes for silence.
 */
export class Activity {
  readonly #recent: string[] = [];
  readonly #readsSinceWrite = new Set<string>();
  #inFlight = 0;
  #count = 0;
  #heldEvents = 0;
  #isStarting = true;
  #retryWaitMs = 0;
  readonly #patienceMs: number;
  #reconciles: Reconciles;

  constructor(patienceMs: number) {
    this.#patienceMs = patienceMs;
    this.#reconciles = new Reconciles(patienceMs);
  }

  /** Those of the operator's present start. */
  get reconciles(): Reconciles {
    return this.#reconciles;
  }

  /** Rises with everything that the operator does or is given. */
  get count(): number {
    return this.#count;
  }

  describe(): string {
    if (this.#isStarting) return 'The operator made no request. Check that it uses client or kubeconfigPath.';
    const [running] = this.#reconciles.running;
    const busy = running ? ` The ${nameOf(running)} is still running.` : '';
    return `The operator did not go quiet.${busy} Its last requests: ${this.#recent.join(', ')}.`;
  }

  /** Until its first request, a new operator is not quiet but starting. */
  expectStart(): void {
    this.#isStarting = true;
    this.#count++;
    this.#reconciles = new Reconciles(this.#patienceMs);
    this.#readsSinceWrite.clear();
  }

  /** After a lost reply the operator needs a new connection, and no request shows that handshake. */
  expectRetry(): void {
    this.#retryWaitMs = MAX_RETRY_WAIT_MS;
  }

  /** Polling is not activity, so a read counts only once between two writes. */
  async track<T>(label: string, readUrl: string | undefined, work: () => Promise<T>): Promise<T> {
    this.#isStarting = false;
    this.#retryWaitMs = 0;
    if (readUrl === undefined) this.#readsSinceWrite.clear();
    else if (this.#readsSinceWrite.has(readUrl)) return work();
    else this.#readsSinceWrite.add(readUrl);
    if (this.#recent.push(label) > REMEMBERED_REQUESTS) this.#recent.shift();
    this.#inFlight++;
    try {
      return await work();
    } finally {
      this.#inFlight--;
      this.#count++;
    }
  }

  /** Waits until the operator has done all that it can without some watch events, or for `maxMs`. */
  async holdEvents(idleMs: number, maxMs: number, signal: AbortSignal): Promise<void> {
    this.#heldEvents++;
    try {
      await this.#waitForIdle(idleMs, maxMs, () => false, signal);
    } finally {
      this.#heldEvents--;
      this.#count++;
    }
  }

  waitForQuiet(quietMs: number, signal: AbortSignal): Promise<void> {
    const isBusy = (): boolean => this.#heldEvents > 0 || this.#reconciles.running.length > 0;
    return this.#waitForIdle(quietMs, Infinity, isBusy, signal);
  }

  async #waitForIdle(
    idleMs: number,
    maxMs: number,
    isBusy: () => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    for (let idle = 0, total = 0; idle < idleMs && total < maxMs; total += TICK_MS) {
      const before = this.#count;
      await sleep(TICK_MS, { signal });
      this.#retryWaitMs -= TICK_MS;
      const isIdle =
        this.#retryWaitMs < 0 &&
        this.#count === before &&
        this.#inFlight === 0 &&
        !this.#isStarting &&
        !isBusy();
      idle = isIdle ? idle + TICK_MS : 0;
    }
  }
}
