import { FifoSet } from './fifo-set.ts';

/** Why a key waits, from the most to the least urgent. */
export const PRIORITIES = ['change', 'retry', 'timer', 'list', 'failing'] as const;
export type Priority = (typeof PRIORITIES)[number];

// Every other turn is for a change, so a change never waits for two keys of other priorities in a row.
const TURNS = (['retry', 'list', 'timer', 'list', 'failing'] as const).flatMap((other): Priority[] => [
  'change',
  other,
]);

/**
 * The keys that wait for a worker, in one first-in, first-out lane for each priority. The lanes take turns, so none
 * can starve. A turn whose lane is empty goes to the most urgent key.
 */
export class Lanes {
  readonly #lanes = new Map(PRIORITIES.map((priority) => [priority, new FifoSet<string>()]));
  #turn = 0;

  get size(): number {
    let size = 0;
    for (const lane of this.#lanes.values()) size += lane.size;
    return size;
  }

  of(priority: Priority): FifoSet<string> {
    return this.#lanes.get(priority) as FifoSet<string>;
  }

  shift(): string | undefined {
    let key = this.of(TURNS[this.#turn] as Priority).shift();
    for (const lane of this.#lanes.values()) key ??= lane.shift();
    if (key !== undefined) this.#turn = (this.#turn + 1) % TURNS.length;
    return key;
  }

  clear(): void {
    for (const lane of this.#lanes.values()) lane.clear();
  }
}
