import type { Resident } from '../cluster/cluster.ts';

/** The choices that the scheduler and the timing of a real drain would make. They are the same on every run. */
export class Timing {
  /** All evicted pods have gone before any replacement is scheduled. Otherwise they go one at a time. */
  readonly isAllAtOnce: boolean;
  readonly #kind: number;
  #state: number;

  constructor(trial: number) {
    this.isAllAtOnce = trial % 2 === 0;
    this.#kind = Math.floor(trial / 2);
    this.#state = Math.imul(trial + 1, 0x9e3779b1);
  }

  /** A whole number below `limit`, by xorshift. */
  below(limit: number): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit);
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, rank: this.below(2 ** 30) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }

  /** The drain's own order comes first. Then come its reverse and smallest first, which strand the most. */
  order<T extends { original: Resident }>(items: readonly T[]): T[] {
    const size = ({ original: { requests, node } }: T): number =>
      Math.max(
        0,
        ...[...requests].map(([name, amount]) => amount / (node.allocatable.get(name) || Infinity)),
      );
    if (this.#kind === 0) return [...items];
    if (this.#kind === 1) return items.toReversed();
    const shuffled = this.shuffled(items);
    if (this.#kind % 4 !== 2) return shuffled;
    const sizes = new Map(items.map((item) => [item, size(item)]));
    return shuffled.sort((a, b) => (sizes.get(a) ?? 0) - (sizes.get(b) ?? 0));
  }
}
