import { formatKey, keyOf, type KubeObject, type ObjectKey, quote } from '@keelson/core';

type ValuesOf<T> = (object: T) => readonly string[];

/** Objects by key, and by the values of each index. */
export class Store<T extends KubeObject> {
  readonly #objects = new Map<string, T>();
  readonly #indexes = new Map<string, Index<T>>();

  get(key: ObjectKey): T | undefined {
    return this.#objects.get(formatKey(key));
  }

  list(): T[] {
    return [...this.#objects.values()];
  }

  set(object: T): void {
    const key = formatKey(keyOf(object));
    const previous = this.#objects.get(key);
    this.#objects.set(key, object);
    for (const index of this.#indexes.values()) {
      if (previous) index.remove(previous);
      index.add(object);
    }
  }

  delete(object: T): void {
    const key = formatKey(keyOf(object));
    // The final state of a deleted object may differ from the one that was indexed.
    const stored = this.#objects.get(key);
    this.#objects.delete(key);
    if (stored) for (const index of this.#indexes.values()) index.remove(stored);
  }

  addIndex(name: string, valuesOf: ValuesOf<T>): void {
    if (this.#indexes.has(name)) {
      throw new Error(`There is already an index named ${quote(name)}. Choose another name.`);
    }
    const index = new Index(valuesOf);
    for (const object of this.#objects.values()) index.add(object);
    this.#indexes.set(name, index);
  }

  byIndex(name: string, value: string): T[] {
    return this.#index(name).find(value);
  }

  countByIndex(name: string, value: string): number {
    return this.#index(name).count(value);
  }

  #index(name: string): Index<T> {
    const index = this.#indexes.get(name);
    if (index) return index;
    const known = [...this.#indexes.keys()].map(quote).join(', ');
    throw new RangeError(`There is no index named ${quote(name)}. Add it, or use one of ${known}.`);
  }
}

class Index<T> {
  readonly #valuesOf: ValuesOf<T>;
  readonly #objectsByValue = new Map<string, Set<T>>();

  constructor(valuesOf: ValuesOf<T>) {
    this.#valuesOf = valuesOf;
  }

  add(object: T): void {
    for (const value of this.#valuesOf(object)) {
      const objects = this.#objectsByValue.get(value);
      if (objects) objects.add(object);
      else this.#objectsByValue.set(value, new Set([object]));
    }
  }

  remove(object: T): void {
    for (const value of this.#valuesOf(object)) {
      const objects = this.#objectsByValue.get(value);
      if (objects?.delete(object) && objects.size === 0) this.#objectsByValue.delete(value);
    }
  }

  count(value: string): number {
    return this.#objectsByValue.get(value)?.size ?? 0;
  }

  find(value: string): T[] {
    return [...(this.#objectsByValue.get(value) ?? [])];
  }
}
