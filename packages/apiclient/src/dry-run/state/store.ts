import { formatKey, keyOf, type ObjectKey } from '@keelson/core';
import type { Kind } from '../../identity.ts';
import { type Wire, withMetadata } from '../../wire.ts';
import { FIRST_VERSION } from './versions.ts';

/** What is known of a name: its object, or that it has none. */
export interface Slot {
  object: Wire | undefined;
}

/** One simulated write. For a delete, `object` is the last state. */
export interface StoredChange {
  version: number;
  before: Wire | undefined;
  object: Wire;
  isDelete: boolean;
}

interface Shelf {
  slots: Map<string, Slot>;
  history: StoredChange[];
  followers: Set<(change: StoredChange) => void>;
}

/** The simulated objects and deletions, which lie over the getter's. Stored objects are never changed. */
export class Store {
  readonly #shelves = new Map<string, Shelf>();
  #version = FIRST_VERSION;

  get version(): number {
    return this.#version;
  }

  /** `undefined` if no write has touched the name. */
  recall(kind: Kind, key: ObjectKey): Slot | undefined {
    return this.#shelf(kind).slots.get(formatKey(key));
  }

  objectsOf(kind: Kind): Wire[] {
    return [...this.#shelf(kind).slots.values()].flatMap(({ object }) => (object ? [object] : []));
  }

  /** Stores the object under a new version, unless it is given one. */
  put(kind: Kind, before: Wire | undefined, object: Wire, resourceVersion?: string): Wire {
    return this.#commit(kind, { before, object, isDelete: false }, resourceVersion);
  }

  remove(kind: Kind, object: Wire): void {
    this.#commit(kind, { before: object, object, isDelete: true });
  }

  /** Calls `follower` for each change after a version, the past ones first. Returns a function that stops it. */
  follow(kind: Kind, version: number, follower: (change: StoredChange) => void): () => void {
    const { history, followers } = this.#shelf(kind);
    for (const change of history.slice(history.findLastIndex((past) => past.version <= version) + 1))
      follower(change);
    followers.add(follower);
    return () => void followers.delete(follower);
  }

  #commit(kind: Kind, write: Omit<StoredChange, 'version'>, resourceVersion?: string): Wire {
    const { slots, history, followers } = this.#shelf(kind);
    const version = ++this.#version;
    const object = withMetadata(write.object, { resourceVersion: resourceVersion ?? String(version) });
    const change = { ...write, version, object };
    slots.set(formatKey(keyOf(object)), { object: write.isDelete ? undefined : object });
    history.push(change);
    for (const follower of followers) follower(change);
    return object;
  }

  #shelf({ apiVersion, kind }: Kind): Shelf {
    const key = `${apiVersion}/${kind}`;
    const shelf = this.#shelves.get(key) ?? { slots: new Map(), history: [], followers: new Set() };
    this.#shelves.set(key, shelf);
    return shelf;
  }
}
