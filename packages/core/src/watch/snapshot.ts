import { forEachInSlices } from '../async/time-slice.ts';
import { formatKey, keyOf, type KubeObject } from '../objects/kube-object.ts';

/** A change to the watched objects. `missed` is true if a relist found it, so steps in between may be lost. */
export type Change<T> =
  | { type: 'added'; object: T; missed: boolean }
  | { type: 'modified'; object: T; previous: T; missed: boolean }
  /** Also for an object that left the selector. If `missed`, `object` is the last state that was seen. */
  | { type: 'deleted'; object: T; missed: boolean };

/** The last seen state of each object, from which a relist tells what happened meanwhile. */
export class Snapshot<T extends KubeObject> {
  readonly #objects = new Map<string, T>();

  *put(object: T, missed: boolean): Generator<Change<T>> {
    const key = formatKey(keyOf(object));
    const previous = this.#objects.get(key);
    if (previous && previous.metadata?.uid === object.metadata?.uid) {
      const version = object.metadata?.resourceVersion;
      if (missed && version && version === previous.metadata?.resourceVersion) return;
      this.#objects.set(key, object);
      yield { type: 'modified', object, previous, missed };
      return;
    }
    this.#objects.set(key, object);
    if (previous) yield { type: 'deleted', object: previous, missed: true };
    yield { type: 'added', object, missed };
  }

  remove(object: T, missed: boolean): Change<T> {
    this.#objects.delete(formatKey(keyOf(object)));
    return { type: 'deleted', object, missed };
  }

  /** The objects that a list no longer holds. */
  async missingFrom(objects: readonly T[]): Promise<T[]> {
    if (this.#objects.size === 0) return [];
    const listed = new Set<T | undefined>();
    await forEachInSlices(objects, (object) => listed.add(this.#objects.get(formatKey(keyOf(object)))));
    const missing: T[] = [];
    await forEachInSlices(this.#objects.values(), (object) => listed.has(object) || missing.push(object));
    return missing;
  }
}
