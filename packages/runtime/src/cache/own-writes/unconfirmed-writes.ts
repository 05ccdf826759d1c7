import type { KubeObject, ObjectKey } from '@keelson/core';
import { hasReached } from './versions.ts';

/** The watch event that confirms a write. With neither field, only a list can confirm it. */
export interface Confirmation {
  /** This version of the object, or a later one. */
  version?: string;
  /** The pod with this UID, terminating or deleted. */
  evictedUid?: string | undefined;
}

/** The objects that a write may have changed: one by name, or else all of a namespace. */
export interface WriteScope extends Partial<ObjectKey> {
  /** For a create whose name the server chose: a selector of the labels that it was sent with. It may be empty. */
  labels?: string | undefined;
}

/** A list that would confirm some writes, if it starts at `since` or later. */
export interface LiveRead extends WriteScope {
  since: number;
}

/** Stands for every name in a namespace. */
const ANY = '';
/** Followed by its labels, it stands for a create. No name has a slash. */
const CREATED = '/';
// Beyond these, one list of the namespace is cheaper than remembering, or reading, each name.
const MAX_NAMES_KEPT = 1000;
const MAX_NAMES_READ = 20;

/** The objects that this process may have changed without learning their new state. */
export class UnconfirmedWrites {
  readonly #byNamespace = new Map<string | undefined, Map<string, Confirmation & { since: number }>>();

  get isEmpty(): boolean {
    return this.#byNamespace.size === 0;
  }

  add(scope: WriteScope, confirmation: Confirmation, since: number): void {
    const { namespace } = scope;
    const name = slotOf(scope);
    const names = this.#byNamespace.get(namespace) ?? new Map<string, Confirmation & { since: number }>();
    this.#byNamespace.set(namespace, names);
    if (names.size >= MAX_NAMES_KEPT) {
      names.clear();
      names.set(ANY, { since });
      return;
    }
    const earlier = names.get(name);
    if (!earlier) names.set(name, { ...confirmation, since });
    else if (earlier.version && hasReached(confirmation.version, earlier.version))
      names.set(name, { ...confirmation, since });
    else names.set(name, { since });
  }

  /** Confirms the write to an object, if this state from the watch includes it. */
  observe({ metadata = {} }: KubeObject, isDeleted: boolean): void {
    const { namespace, name = '', uid, resourceVersion, deletionTimestamp } = metadata;
    const confirmation = this.#byNamespace.get(namespace)?.get(name);
    const isConfirmed = confirmation?.version
      ? hasReached(resourceVersion, confirmation.version)
      : uid && confirmation?.evictedUid === uid && (isDeleted || deletionTimestamp);
    if (isConfirmed) this.confirm({ namespace, name }, Infinity);
  }

  /** The lists that must be read before the cache can answer for this object, this namespace, or everything. */
  readsFor({ namespace: wanted, name: wantedName }: Partial<ObjectKey>): LiveRead[] {
    return (wanted ? [wanted] : [...this.#byNamespace.keys()]).flatMap((namespace): LiveRead[] => {
      const names = this.#byNamespace.get(namespace);
      if (!names) return [];
      // Nobody has learnt the name of an unconfirmed create, so a read by name does not wait for one.
      const reads = (wantedName ? [wantedName, ANY] : [...names.keys()]).flatMap((name) => {
        const confirmation = names.get(name);
        const scope = name.startsWith(CREATED) ? { labels: name.slice(1) } : { name };
        return confirmation ? [{ namespace, ...scope, since: confirmation.since }] : [];
      });
      if (reads.every(({ name, labels }) => name || labels) && reads.length <= MAX_NAMES_READ) return reads;
      return [{ namespace, since: Math.max(...reads.map(({ since }) => since)) }];
    });
  }

  /** Confirms the writes that a list covers, and returns their keys. Writes made after the list began stay unconfirmed. */
  confirm(scope: WriteScope, listedAt: number): ObjectKey[] {
    const { namespace: wanted } = scope;
    const wantedName = slotOf(scope);
    const confirmed: ObjectKey[] = [];
    for (const namespace of wanted ? [wanted] : [...this.#byNamespace.keys()]) {
      const names = this.#byNamespace.get(namespace);
      if (!names) continue;
      for (const name of wantedName ? [wantedName] : names.keys()) {
        if (
          (names.get(name)?.since ?? NaN) <= listedAt &&
          names.delete(name) &&
          name &&
          !name.startsWith(CREATED)
        )
          confirmed.push({ namespace, name });
      }
      if (names.size === 0) this.#byNamespace.delete(namespace);
    }
    return confirmed;
  }
}

export function slotOf({ name = ANY, labels }: WriteScope): string {
  return labels === undefined ? name : CREATED + labels;
}
