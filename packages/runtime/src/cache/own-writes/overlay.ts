import { type Change, formatKey, keyOf, type KubeObject, type ObjectKey } from '@keelson/core';
import { idOf, type Store } from '../store.ts';
import { type Confirmation, UnconfirmedWrites, type WriteScope } from './unconfirmed-writes.ts';
import { hasReached, isOrdered } from './versions.ts';

/** An object of which the store shows a newer state than the watch has. */
interface Entry<T> {
  watched: T | undefined;
  /** `object` is absent if it does not exist, or is outside the selector, at that version. */
  written: { object: T | undefined; version: string; at: number } | undefined;
}

const MAX_DELETIONS_KEPT = 1000;

/**
 * Lays the replies to this process's writes over the watch's state in a store, until the watch catches up.
 * A deletion has no version, so it is remembered by UID.
 */
export class Overlay<T extends KubeObject> {
  readonly unconfirmed: UnconfirmedWrites = new UnconfirmedWrites();
  readonly #store: Store<T>;
  readonly #onVanished: (object: T) => void;
  readonly #entries = new Map<string, Entry<T>>();
  readonly #deletedByUs = new Map<string, { id: string; at: number }>();
  /** The watch often reports a deletion before its reply arrives. */
  readonly #deletedInWatch = new Set<string>();
  /** The watch has shown everything up to this version. */
  #position: string | undefined;
  #clock = 0;

  /** `onVanished` gets an object that the store showed, and that went without the watch ever reporting it. */
  constructor(store: Store<T>, onVanished: (object: T) => void) {
    this.#store = store;
    this.#onVanished = onVanished;
  }

  /** A counter that orders writes and lists. */
  now(): number {
    return ++this.#clock;
  }

  /** Whether the store shows a newer state of this object than the watch has. */
  isAhead(object: T): boolean {
    return this.#entries.size > 0 && this.#entries.has(idOf(object));
  }

  /** Takes what the store shows for this watch, and returns what the watch itself has reported. */
  unmask(shown: T[]): T[] {
    if (this.#entries.size === 0) return shown;
    const hidden = [...this.#entries.values()].flatMap(({ watched }) => (watched ? [watched] : []));
    return [...shown.filter((object) => !this.#entries.has(idOf(object))), ...hidden];
  }

  /** `isInOrder` is true for an event of the watch, and false for a change that a list found. */
  applyChange({ type, object }: Change<T>, isInOrder: boolean): void {
    const id = idOf(object);
    const { uid = '', resourceVersion } = object.metadata ?? {};
    const watched = type === 'deleted' ? undefined : object;
    if (isInOrder) this.#position = resourceVersion;
    if (!this.unconfirmed.isEmpty) this.unconfirmed.observe(object, !watched);
    if (!watched && this.#deletedInWatch.add(uid).size > MAX_DELETIONS_KEPT) this.#deletedInWatch.clear();
    const entry = this.#entries.size > 0 ? this.#entries.get(id) : undefined;
    if (!entry && !this.#deletedByUs.has(uid)) return this.#store.set(id, watched);
    let written = entry?.written;
    let vanished: T | undefined;
    if (written && hasReached(resourceVersion, written.version)) {
      if (written.object?.metadata?.uid !== uid) vanished = written.object;
      written = undefined;
    } else if (written && !(isOrdered(written.version) && isOrdered(resourceVersion ?? ''))) {
      written = undefined;
      this.markUnconfirmed(keyOf(object), {});
    }
    this.#show(id, { watched, written });
    if (vanished) this.#onVanished(vanished);
  }

  /** The watch has shown everything up to `version`, and a list has shown all that was written before `listedAt`. */
  advance(version: string | undefined, listedAt = 0): void {
    this.#position = version;
    if (listedAt > 0) {
      this.unconfirmed.confirm({}, listedAt);
      // A restore of etcd can bring a UID back.
      for (const [uid, { at }] of this.#deletedByUs) if (at < listedAt) this.#deletedByUs.delete(uid);
    }
    for (const [id, { watched, written }] of this.#entries) {
      const isShown = written && (written.at < listedAt || hasReached(version, written.version));
      this.#show(id, { watched, written: isShown ? undefined : written });
      if (isShown && written.object && written.object.metadata?.uid !== watched?.metadata?.uid) {
        this.#onVanished(written.object);
      }
    }
  }

  /** True unless this version of the object, or a later one, is already known. */
  isNewer(key: ObjectKey, version: string): boolean {
    const { watched, written } = this.#entryOf(formatKey(key));
    const known = [this.#position, watched?.metadata?.resourceVersion, written?.version];
    return !known.some((other) => hasReached(other, version));
  }

  /** Shows a state that `isNewer`. */
  put(key: ObjectKey, object: T | undefined, version: string): void {
    const id = formatKey(key);
    this.#show(id, { ...this.#entryOf(id), written: { object, version, at: this.now() } });
  }

  delete(key: ObjectKey, uid: string): void {
    const id = formatKey(key);
    // If we never saw this object, a late watch could still show an earlier one of the same name.
    if (this.#store.get(id)?.metadata?.uid !== uid && !this.#deletedInWatch.has(uid))
      this.markUnconfirmed(key, {});
    this.#deletedByUs.set(uid, { id, at: this.now() });
    this.#show(id, this.#entryOf(id));
    if (this.#deletedByUs.size % MAX_DELETIONS_KEPT === 0) this.#forgetOldDeletions();
  }

  markUnconfirmed(key: WriteScope, confirmation: Confirmation): void {
    if (key.name && confirmation.version && !this.isNewer({ ...key, name: key.name }, confirmation.version))
      return;
    this.unconfirmed.add(key, confirmation, this.now());
  }

  #entryOf(id: string): Entry<T> {
    return this.#entries.get(id) ?? { watched: this.#store.get(id), written: undefined };
  }

  #show(id: string, entry: Entry<T>): void {
    const latest = entry.written ? entry.written.object : entry.watched;
    const shown = this.#deletedByUs.has(latest?.metadata?.uid ?? '') ? undefined : latest;
    if (entry.written || shown !== entry.watched) this.#entries.set(id, entry);
    else this.#entries.delete(id);
    this.#store.set(id, shown);
  }

  /** Keeps the latest ones, since a delete event may only mean that the object left the selector for a while. */
  #forgetOldDeletions(): void {
    let excess = this.#deletedByUs.size - MAX_DELETIONS_KEPT;
    for (const [uid, { id }] of this.#deletedByUs) {
      if (excess-- <= 0) return;
      if (!this.#entries.has(id)) this.#deletedByUs.delete(uid);
    }
  }
}
