/** How long an answer counts as live evidence. */
const FRESH_FOR_MS = 1000;

/** Answers by key. One that is on its way, or that has just come, is shared. A failure is not. */
export class Recent<T> {
  readonly #entries = new Map<string, { answer: Promise<T>; settled?: { value: T; at: number } }>();

  get(key: string, read: () => Promise<T>, maxAgeMs: number = FRESH_FOR_MS): Promise<T> {
    const known = this.#entries.get(key);
    if (known && performance.now() - (known.settled?.at ?? Infinity) < maxAgeMs) return known.answer;
    const entry: { answer: Promise<T>; settled?: { value: T; at: number } } = { answer: read() };
    this.#entries.set(key, entry);
    entry.answer.then(
      (value) => (entry.settled = { value, at: performance.now() }),
      () => this.#entries.get(key) === entry && this.#entries.delete(key),
    );
    return entry.answer;
  }

  settled(): T[] {
    return [...this.#entries.values()].flatMap(({ settled }) => (settled ? [settled.value] : []));
  }

  /** Without a key, it forgets all. */
  forget(key?: string): void {
    if (key === undefined) this.#entries.clear();
    else this.#entries.delete(key);
  }
}
