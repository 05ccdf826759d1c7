import {
  type Change,
  formatKey,
  keyOf,
  type KubeObject,
  type ListResult,
  type ObjectKey,
} from '@keelson/core';
import { untilAborted } from '@keelson/core/toolkit';
import { idOf, type Store } from '../store.ts';
import { type LiveRead, slotOf, type WriteScope } from './unconfirmed-writes.ts';
import { Overlay } from './overlay.ts';
import type { Write } from './read-write.ts';
import { isOrdered } from './versions.ts';

export interface OwnWritesSource<T extends KubeObject> {
  store: Store<T>;
  /** Whether the informer's selectors match, or `undefined` if the object lacks the fields to tell. */
  isSelected(object: T): boolean | undefined;
  prepare(object: T): T;
  /** Lists on the server, under the informer's selectors. The items are prepared. */
  list(scope: WriteScope): Promise<ListResult<T>>;
  onChange(change: Change<T>): void;
}

/** Makes the store of one watch show this process's writes, by their replies or else by reading from the server. */
export class OwnWrites<T extends KubeObject> {
  readonly overlay: Overlay<T>;
  readonly #source: OwnWritesSource<T>;
  readonly #reading = new Map<string, { since: number; answered: Promise<void> }>();

  constructor(source: OwnWritesSource<T>) {
    this.#source = source;
    // A reconcile may have relied on the object, so its subscribers must hear that it is gone.
    this.overlay = new Overlay(source.store, (object) => {
      source.onChange({ type: 'added', object, missed: true });
      source.onChange({ type: 'deleted', object, missed: true });
    });
  }

  record(write: Write<T>): void {
    const { overlay } = this;
    if (write.type === 'deleted') return overlay.delete(write.key, write.uid);
    if (write.type === 'unknown') return overlay.markUnconfirmed(write.key, write.confirmation);
    const { key, object, version } = write;
    if (!overlay.isNewer(key, version)) return;
    const isSelected = this.#source.isSelected(object);
    if (isSelected === undefined) return overlay.markUnconfirmed(key, { version });
    overlay.put(key, isSelected ? this.#source.prepare(object) : undefined, version);
    if (!isOrdered(version)) overlay.markUnconfirmed(key, {});
  }

  /** Resolves once the store shows every write to this object, namespace or kind whose outcome was unknown. */
  async confirm(key: Partial<ObjectKey>, signal: AbortSignal | undefined): Promise<void> {
    const answers = this.overlay.unconfirmed.readsFor(key).map((read) => this.#readShared(read));
    await untilAborted(Promise.all(answers), signal);
  }

  /**
   * Readers share a list, unless it began before the write that they need to confirm. They then share the next one,
   * which begins when that has ended.
   */
  #readShared({ since, ...scope }: LiveRead): Promise<void> {
    const id = `${scope.namespace}/${slotOf(scope)}`;
    const latest = this.#reading.get(id);
    if (latest && latest.since >= since) return latest.answered;
    const begin = (): Promise<void> => {
      reading.since = this.overlay.now();
      return this.#read(scope);
    };
    const reading: { since: number; answered: Promise<void> } = {
      since: Infinity,
      answered: Promise.resolve(latest?.answered)
        .then(begin, begin)
        .finally(() => {
          if (this.#reading.get(id) === reading) this.#reading.delete(id);
        }),
    };
    this.#reading.set(id, reading);
    return reading.answered;
  }

  async #read(scope: WriteScope): Promise<void> {
    const { overlay } = this;
    const { store } = this.#source;
    const listedAt = overlay.now();
    const { items, resourceVersion } = await this.#source.list(scope);
    for (const object of items) {
      const version = object.metadata?.resourceVersion ?? resourceVersion;
      if (overlay.isNewer(keyOf(object), version)) overlay.put(keyOf(object), object, version);
    }
    const listed = new Set(items.map(idOf));
    const shown = slotOf(scope)
      ? []
      : scope.namespace
        ? store.index('namespace').find(scope.namespace)
        : store.list();
    for (const key of [...overlay.unconfirmed.confirm(scope, listedAt), ...shown.map(keyOf)]) {
      if (!listed.has(formatKey(key)) && overlay.isNewer(key, resourceVersion)) {
        overlay.put(key, undefined, resourceVersion);
      }
    }
  }
}
