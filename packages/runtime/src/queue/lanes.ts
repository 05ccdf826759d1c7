import { FifoSet } from './fifo-set.ts';

/** Why a key waits, from the most to the least urgent. */
export const PRIORITIES = ['change', 'retry', 'timer', 'list', 'failing'] as const;
export type Priority = (typeof PRIORITIES)[number];

// A change may go before each of these turns.
const TURNS: readonly Priority[] = ['retry', 'list', 'timer', 'list', 'failing'];

/**
 * The keys that wait for a worker, in one first-in, first-out lane for each priority. The lanes take turns, so none
 * can starve. A turn whose lane is empty goes to the most urgent key.
 */
export class Lanes {
  readonly #lanes = new Map(PRIORITIES.map((priority) => [priority, new FifoSet<string>()]));
  #turn = 0;
  #hasChangeGone = false;

  get size(): number {
    let size = 0;
    for (const lane of this.#lanes.values()) size += lane.size;
    return size;
  }

  of(priority: Priority): FifoSet<string> {
    return this.#lanes.get(priority) as FifoSet<string>;
  }

  shift(): string | undefined {
    if (this.size === 0) return undefined;
    this.#hasChangeGone = !this.#hasChangeGone && this.of('change').size > 0;
    if (this.#hasChangeGone) return this.of('change').shift();
    let key = this.of(TURNS[this.#turn] as Priority).shift();
    for (const lane of this.#lanes.values()) key ??= lane.shift();
    this.#turn = (this.#turn + 1) % TURNS.length;
    return key;
  }

  clear(): void {
    for (const lane of this.#lanes.values()) lane.clear();
  }
}
