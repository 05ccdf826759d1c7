/** A first-in, first-out line that holds each item once. Every operation takes constant time. */
export class FifoSet<T> {
  readonly #items = new Set<T>();
  // A fresh iterator for each shift would step over all the holes that earlier ones left.
  readonly #cursor = this.#items.values();

  get size(): number {
    return this.#items.size;
  }

  add(item: T): void {
    this.#items.add(item);
  }

  delete(item: T): void {
    this.#items.delete(item);
  }

  clear(): void {
    this.#items.clear();
  }

  shift(): T | undefined {
    // A cursor that has once reached the end stays there.
    if (this.#items.size === 0) return undefined;
    const item = this.#cursor.next().value as T;
    this.#items.delete(item);
    return item;
  }
}
