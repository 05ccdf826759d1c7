import { quote } from '@keelson/core/toolkit';

/** `maxUnavailable` as a number of nodes: a percentage is rounded down, but never below 1. */
export function countSlots(maxUnavailable: number | string, nodes: number): number {
  if (typeof maxUnavailable === 'number' && Number.isInteger(maxUnavailable) && maxUnavailable >= 1)
    return maxUnavailable;
  const percent =
    typeof maxUnavailable === 'string' ? Number(/^(\d+(?:\.\d+)?)%$/.exec(maxUnavailable)?.[1]) : NaN;
  if (percent >= 0 && percent <= 100) return Math.max(1, Math.floor((nodes * percent) / 100));
  throw new RangeError(
    `maxUnavailable must be a positive whole number, or a percentage such as "10%", but is ${quote(maxUnavailable)}.`,
  );
}

/** A `retired` node was drained for good, so it takes no slot although it is cordoned. */
export type SlotState = 'pending' | 'running' | 'failed' | 'retired' | 'returned';

interface Entry {
  readonly group: string;
  state: SlotState;
  isUnavailable: boolean;
  mayStart: boolean;
}

/** Decides which node may start. A step costs no more in a larger group. */
export class Slots {
  readonly #limit: number;
  readonly #entries = new Map<string, Entry>();
  readonly #pending = new Set<string>();
  readonly #running = new Set<string>();
  readonly #failed = new Set<string>();
  /** Every node that takes a slot. */
  readonly #holders = new Set<string>();
  /** By group: the pending nodes that may start, and those of them that hold a slot already. */
  readonly #queues = new Map<string, { all: Set<string>; holders: Set<string> }>();
  #lastGroup: string | undefined;

  constructor(names: Iterable<string>, limit: number, groupOf: (name: string) => string = () => '') {
    this.#limit = limit;
    for (const name of names) {
      const group = groupOf(name);
      if (!this.#queues.has(group)) this.#queues.set(group, { all: new Set(), holders: new Set() });
      this.#entries.set(name, { group, state: 'pending', isUnavailable: false, mayStart: true });
      this.#update(name, {});
    }
  }

  get holders(): string[] {
    return [...this.#holders];
  }

  get pending(): ReadonlySet<string> {
    return this.#pending;
  }

  get running(): number {
    return this.#running.size;
  }

  /** Whether any pending node needs nothing but a slot. */
  get hasCandidates(): boolean {
    return [...this.#queues.values()].some(({ all }) => all.size > 0);
  }

  /** Failed nodes keep their slots, and keep other groups from starting, so waiting would not help. */
  get isExhausted(): boolean {
    if (this.#failed.size === 0) return false;
    return this.#failed.size >= this.#limit || !this.#queues.get(this.#lastGroup ?? '')?.all.size;
  }

  /** More nodes take a slot than there are slots. */
  get isOverfull(): boolean {
    return this.#holders.size > this.#limit;
  }

  /** A node that the run does not work on, but that takes a slot while it is unavailable. */
  count(name: string): void {
    if (!this.#entries.has(name))
      this.#entries.set(name, { group: '', state: 'returned', isUnavailable: false, mayStart: false });
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  see(name: string, seen: { isUnavailable: boolean; mayStart: boolean }): void {
    this.#update(name, seen);
  }

  set(name: string, state: SlotState): void {
    if (state === 'running') this.#lastGroup = this.#entries.get(name)?.group;
    this.#update(name, { state });
  }

  /** The node that may start now, if any. One that is unavailable goes first, as it needs no further slot. */
  peek(): string | undefined {
    if (this.#running.size >= this.#limit) return undefined;
    const last = this.#lastGroup === undefined ? undefined : this.#queues.get(this.#lastGroup);
    const others = this.#running.size + this.#failed.size > 0 ? [] : this.#queues.values();
    const queues = [...(last ? [last] : []), ...others];
    const [holder] = queues.find(({ holders }) => holders.size > 0)?.holders ?? [];
    if (holder !== undefined || this.#holders.size >= this.#limit) return holder;
    const [next] = queues.find(({ all }) => all.size > 0)?.all ?? [];
    return next;
  }

  #update(name: string, change: Partial<Entry>): void {
    const entry = this.#entries.get(name);
    if (!entry) return;
    const { state, isUnavailable, mayStart } = Object.assign(entry, change);
    const holdsSlot = state === 'running' || state === 'failed' || (isUnavailable && state !== 'retired');
    const isQueued = state === 'pending' && mayStart;
    toggle(this.#pending, name, state === 'pending');
    toggle(this.#running, name, state === 'running');
    toggle(this.#failed, name, state === 'failed');
    toggle(this.#holders, name, holdsSlot);
    const queue = this.#queues.get(entry.group);
    if (!queue) return;
    toggle(queue.all, name, isQueued);
    toggle(queue.holders, name, isQueued && holdsSlot);
  }
}

function toggle(set: Set<string>, name: string, isMember: boolean): void {
  if (isMember) set.add(name);
  else set.delete(name);
}
