import { quote } from '@keelson/core';

/** `maxUnavailable` as a number of nodes: a percentage is rounded down, but never below 1. */
export function countPlaces(maxUnavailable: number | string, nodes: number): number {
  if (typeof maxUnavailable === 'number' && Number.isInteger(maxUnavailable) && maxUnavailable >= 1)
    return maxUnavailable;
  const percent =
    typeof maxUnavailable === 'string' ? Number(/^(\d+(?:\.\d+)?)%$/.exec(maxUnavailable)?.[1]) : NaN;
  if (percent >= 0 && percent <= 100) return Math.max(1, Math.floor((nodes * percent) / 100));
  throw new RangeError(
    `maxUnavailable must be a whole number from 1 up, or a percentage such as "10%", but is ${quote(maxUnavailable)}.`,
  );
}

/** Decides which node may start. Each step costs the same however large the fleet is. */
export class Places {
  readonly #places: number;
  readonly #pending: Set<string>;
  readonly #running = new Set<string>();
  /** Cordoned or not Ready, as last seen. */
  readonly #unavailable = new Set<string>();
  readonly #failed = new Set<string>();
  /** Drained for good, so their cordon no longer counts. */
  readonly #retired = new Set<string>();
  /** Every node that takes a place. */
  readonly #out = new Set<string>();
  /** Not started, but holding a place already. */
  readonly #pendingOut = new Set<string>();

  constructor(names: Iterable<string>, places: number) {
    this.#pending = new Set(names);
    this.#places = places;
  }

  get out(): string[] {
    return [...this.#out];
  }

  get pending(): number {
    return this.#pending.size;
  }

  get running(): number {
    return this.#running.size;
  }

  /** Failed nodes keep their places, so waiting would not help. */
  get isExhausted(): boolean {
    return this.#failed.size >= this.#places;
  }

  see(name: string, isUnavailable: boolean): void {
    toggle(this.#unavailable, name, isUnavailable);
    this.#recount(name);
  }

  /** The node that may start now, if any. One that is already out goes first, as it needs no further place. */
  peek(): string | undefined {
    if (this.#running.size >= this.#places) return undefined;
    const [next] =
      this.#pendingOut.size > 0 || this.#out.size >= this.#places ? this.#pendingOut : this.#pending;
    return next;
  }

  start(name: string): void {
    this.#pending.delete(name);
    this.#running.add(name);
    this.#recount(name);
  }

  finish(name: string, outcome: 'failed' | 'retired' | 'returned'): void {
    this.#running.delete(name);
    toggle(this.#failed, name, outcome === 'failed');
    toggle(this.#retired, name, outcome === 'retired');
    this.#recount(name);
  }

  #recount(name: string): void {
    const isOut =
      this.#running.has(name) ||
      this.#failed.has(name) ||
      (this.#unavailable.has(name) && !this.#retired.has(name));
    toggle(this.#out, name, isOut);
    toggle(this.#pendingOut, name, isOut && this.#pending.has(name));
  }
}

function toggle(set: Set<string>, name: string, isMember: boolean): void {
  if (isMember) set.add(name);
  else set.delete(name);
}
