import { checkDuration } from '@keelson/core/toolkit';

const DEFAULT_TIMEOUT_MS = 5 * 60_000;

/** When expectations expire. */
export interface ExpectationOptions {
  /** An expectation expires this long after the first `check` that found it unmet. Default 300,000. */
  timeoutMs?: number | undefined;
  /** The clock, in milliseconds. Default: a monotonic one. */
  now?: (() => number) | undefined;
}

/** What `check` found. */
export interface ExpectationStatus<Missing> {
  /** Nothing is left to wait for, so the controller may act on its cache. */
  satisfied: boolean;
  /** Some or all of `missing` expired in this check. Each expiry is reported once. */
  expired: boolean;
  /** How long the oldest of `missing` has been unmet, from the first check that found it so. */
  unsatisfiedMs: number;
  /** When to check again if no event comes: by then all of `missing` have expired. 0 if satisfied. */
  expiresInMs: number;
  /** What the cache has not shown. */
  missing: Missing;
}

interface Entry {
  /** For each awaited item, when a check first found it unmet. */
  firstCheckedAt: Map<string, number | undefined>;
  /** What the items should reach, such as a revision. */
  goal: string | undefined;
  usedAt: number;
}

/** The items that each key waits for. Each has a clock of its own, so an old one cannot expire a new one. */
export class Ledger {
  readonly #entries = new Map<string, Entry>();
  readonly #timeoutMs: number;
  readonly #now: () => number;
  #sweptAt: number;

  constructor({ timeoutMs = DEFAULT_TIMEOUT_MS, now = () => performance.now() }: ExpectationOptions) {
    checkDuration('timeoutMs', timeoutMs);
    this.#timeoutMs = timeoutMs;
    this.#now = now;
    this.#sweptAt = now();
  }

  get size(): number {
    return this.#entries.size;
  }

  goalOf(key: string): string | undefined {
    return this.#entries.get(key)?.goal;
  }

  /** A new goal replaces the items of the old one. */
  add(key: string, item: string, goal?: string): void {
    const now = this.#now();
    this.#sweep(now);
    let entry = this.#entries.get(key);
    if (!entry || entry.goal !== goal)
      this.#entries.set(key, (entry = { firstCheckedAt: new Map(), goal, usedAt: now }));
    entry.firstCheckedAt.set(item, undefined);
    entry.usedAt = now;
  }

  remove(key: string, item: string): void {
    const items = this.#entries.get(key)?.firstCheckedAt;
    if (items?.delete(item) && items.size === 0) this.delete(key);
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }

  check(key: string): ExpectationStatus<string[]> {
    const now = this.#now();
    const status = nothingMissing();
    const entry = this.#entries.get(key);
    if (entry) entry.usedAt = now;
    for (const [item, firstCheckedAt = now] of entry?.firstCheckedAt ?? []) {
      const remainingMs = firstCheckedAt + this.#timeoutMs - now;
      status.missing.push(item);
      status.unsatisfiedMs = Math.max(status.unsatisfiedMs, now - firstCheckedAt);
      if (remainingMs > 0) {
        entry?.firstCheckedAt.set(item, firstCheckedAt);
        status.satisfied = false;
        status.expiresInMs = Math.max(status.expiresInMs, remainingMs);
      } else {
        this.remove(key, item);
        status.expired = true;
      }
    }
    this.#sweep(now);
    return status;
  }

  /** Forgets keys that nobody uses any more, such as those of controllers whose deletion was missed. */
  #sweep(now: number): void {
    if (now - this.#sweptAt < this.#timeoutMs) return;
    this.#sweptAt = now;
    for (const [key, { usedAt }] of this.#entries) {
      if (now - usedAt > 2 * this.#timeoutMs) this.delete(key);
    }
  }
}

export function nothingMissing(): ExpectationStatus<string[]> {
  return { satisfied: true, expired: false, unsatisfiedMs: 0, expiresInMs: 0, missing: [] };
}
