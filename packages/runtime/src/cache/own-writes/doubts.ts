import type { KubeObject, ObjectKey } from '@keelson/core';
import { hasReached } from './versions.ts';

/** What the watch must show to end a doubt. With neither field, only a list can end it. */
export interface Doubt {
  /** This version of the object, or a later one. */
  version?: string;
  /** The pod with this UID, terminating or deleted. */
  evictedUid?: string | undefined;
}

/** A list that would end some doubts, if it starts at `since` or later. */
export interface Question extends Partial<ObjectKey> {
  since: number;
}

/** Stands for every name in a namespace. */
const ANY = '';
// Beyond these, one list of the namespace is cheaper than remembering, or asking for, each name.
const MAX_NAMES_KEPT = 1000;
const MAX_NAMES_ASKED = 20;

/** The objects that this process may have changed without learning their new state. */
export class Doubts {
  readonly #byNamespace = new Map<string | undefined, Map<string, Doubt & { since: number }>>();

  get isEmpty(): boolean {
    return this.#byNamespace.size === 0;
  }

  add({ namespace, name = ANY }: Partial<ObjectKey>, doubt: Doubt, since: number): void {
    const names = this.#byNamespace.get(namespace) ?? new Map<string, Doubt & { since: number }>();
    this.#byNamespace.set(namespace, names);
    if (names.size >= MAX_NAMES_KEPT) {
      names.clear();
      names.set(ANY, { since });
      return;
    }
    const earlier = names.get(name);
    if (!earlier) names.set(name, { ...doubt, since });
    else if (earlier.version && hasReached(doubt.version, earlier.version))
      names.set(name, { ...doubt, since });
    else names.set(name, { since });
  }

  /** Ends the doubt about an object if this state of it, from the watch, does. */
  observe({ metadata = {} }: KubeObject, isDeleted: boolean): void {
    const { namespace, name = '', uid, resourceVersion, deletionTimestamp } = metadata;
    const doubt = this.#byNamespace.get(namespace)?.get(name);
    const isEnded = doubt?.version
      ? hasReached(resourceVersion, doubt.version)
      : uid && doubt?.evictedUid === uid && (isDeleted || deletionTimestamp);
    if (isEnded) this.end({ namespace, name }, Infinity);
  }

  /** The lists that must be read before the cache can answer for this object, this namespace, or everything. */
  questionsAbout({ namespace: wanted, name: wantedName }: Partial<ObjectKey>): Question[] {
    return (wanted ? [wanted] : [...this.#byNamespace.keys()]).flatMap((namespace): Question[] => {
      const names = this.#byNamespace.get(namespace);
      if (!names) return [];
      const questions = (wantedName ? [wantedName, ANY] : [...names.keys()]).flatMap((name) => {
        const doubt = names.get(name);
        return doubt ? [{ namespace, name, since: doubt.since }] : [];
      });
      if (!names.has(ANY) && questions.length <= MAX_NAMES_ASKED) return questions;
      return [{ namespace, since: Math.max(...questions.map(({ since }) => since)) }];
    });
  }

  /** Ends the doubts that a list answered, and returns their keys. Those raised after it began stay. */
  end({ namespace: wanted, name: wantedName }: Partial<ObjectKey>, listedAt: number): ObjectKey[] {
    const ended: ObjectKey[] = [];
    for (const namespace of wanted ? [wanted] : [...this.#byNamespace.keys()]) {
      const names = this.#byNamespace.get(namespace);
      if (!names) continue;
      for (const name of wantedName ? [wantedName] : names.keys()) {
        if ((names.get(name)?.since ?? NaN) <= listedAt && names.delete(name) && name)
          ended.push({ namespace, name });
      }
      if (names.size === 0) this.#byNamespace.delete(namespace);
    }
    return ended;
  }
}
