import { formatKey, keyOf, type KubeObject } from '@keelson/core';
import { forEachInSlices, quote } from '@keelson/core/toolkit';

type ValuesOf<T> = (object: T) => readonly string[];

/** What a store keeps an object under: `namespace/name`, or the name alone. */
export function idOf(object: KubeObject): string {
  return formatKey(keyOf(object));
}

/** Objects by ID, and by the values of each index. */
export class Store<T extends KubeObject> {
  readonly #objects = new Map<string, T>();
  readonly #indexes: Index<T>[] = [];
  readonly #indexesByName = new Map<string, Index<T>>();

  get size(): number {
    return this.#objects.size;
  }

  get(id: string): T | undefined {
    return this.#objects.get(id);
  }

  list(): T[] {
    return [...this.#objects.values()];
  }

  /** Stores the object, or removes what is there if it is `undefined`. */
  set(id: string, object: T | undefined): void {
    const previous = this.#objects.get(id);
    if (previous === object) return;
    if (object) this.#objects.set(id, object);
    else this.#objects.delete(id);
    for (const index of this.#indexes) {
      if (previous) index.remove(previous);
      if (object) index.add(object);
    }
  }

  addIndex(name: string, valuesOf: ValuesOf<T>): void {
    if (this.#indexesByName.has(name)) {
      throw new Error(`There is already an index named ${quote(name)}. Choose another name.`);
    }
    const index = new Index(valuesOf);
    for (const object of this.#objects.values()) index.add(object);
    this.#indexes.push(index);
    this.#indexesByName.set(name, index);
  }

  /** Builds an index without a name, and without blocking the event loop. The store may change meanwhile. */
  async buildIndex(valuesOf: ValuesOf<T>): Promise<Index<T>> {
    const index = new Index(valuesOf);
    this.#indexes.push(index);
    await forEachInSlices(this.#objects.values(), (object) => index.add(object));
    return index;
  }

  index(name: string): Index<T> {
    const index = this.#indexesByName.get(name);
    if (index) return index;
    const known = [...this.#indexesByName.keys()].map(quote).join(', ');
    throw new RangeError(`There is no index named ${quote(name)}. Add it, or use one of ${known}.`);
  }
}

export class Index<T> {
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

  findOne(value: string): T | undefined {
    return this.#objectsByValue.get(value)?.values().next().value;
  }
}
