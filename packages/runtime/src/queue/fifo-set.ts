/** A first-in, first-out queue that holds each item once. Every operation takes constant time. */
export class FifoSet<T> {
  readonly #items = new Set<T>();
  // A fresh iterator for each shift would step over all the holes that earlier ones left.
  #cursor = this.#items.values();
  #deletesSinceShift = 0;

  get size(): number {
    return this.#items.size;
  }

  add(item: T): void {
    this.#items.add(item);
  }

  delete(item: T): void {
    // A cursor that does not move keeps every table that the set has outgrown, so it is replaced now and then.
    if (this.#items.delete(item) && ++this.#deletesSinceShift > this.#items.size) this.#resetCursor();
  }

  clear(): void {
    this.#items.clear();
    this.#resetCursor();
  }

  shift(): T | undefined {
    // A cursor that has once reached the end stays there.
    if (this.#items.size === 0) return undefined;
    const item = this.#cursor.next().value as T;
    this.#items.delete(item);
    this.#deletesSinceShift = 0;
    return item;
  }

  #resetCursor(): void {
    this.#cursor = this.#items.values();
    this.#deletesSinceShift = 0;
  }
}
