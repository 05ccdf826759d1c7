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
import type { Question } from './doubts.ts';
import { Overlay } from './overlay.ts';
import type { Write } from './read-write.ts';
import { isOrdered } from './versions.ts';

export interface OwnWritesSource<T extends KubeObject> {
  store: Store<T>;
  /** Whether the informer's selectors match, or `undefined` if the object lacks the fields to tell. */
  isSelected(object: T): boolean | undefined;
  prepare(object: T): T;
  /** Lists one name or one namespace on the server, under the informer's selectors. */
  list(key: Partial<ObjectKey>): Promise<ListResult<T>>;
  onChange(change: Change<T>): void;
}

/** Makes the store of one watch show this process's writes, by their replies or else by asking the server. */
export class OwnWrites<T extends KubeObject> {
  readonly overlay: Overlay<T>;
  readonly #source: OwnWritesSource<T>;
  readonly #asking = new Map<string, { since: number; answered: Promise<void> }>();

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
    if (write.type === 'unknown') return overlay.doubt(write.key, write.doubt);
    const { key, object, version } = write;
    if (!overlay.isNews(key, version)) return;
    const isSelected = this.#source.isSelected(object);
    if (isSelected === undefined) return overlay.doubt(key, { version });
    overlay.put(key, isSelected ? this.#source.prepare(object) : undefined, version);
    if (!isOrdered(version)) overlay.doubt(key, {});
  }

  /** Resolves once the store shows every write to this object, namespace or kind whose outcome was unknown. */
  async confirm(key: Partial<ObjectKey>, signal: AbortSignal | undefined): Promise<void> {
    const answers = this.overlay.doubts.questionsAbout(key).map((question) => this.#askOnce(question));
    await untilAborted(Promise.all(answers), signal);
  }

  /** Readers share a list, unless it began before the write that they ask about. */
  #askOnce({ since, ...key }: Question): Promise<void> {
    const id = formatKey({ name: '', ...key });
    const running = this.#asking.get(id);
    if (running && running.since >= since) return running.answered;
    const asking = {
      since: this.overlay.now(),
      answered: this.#ask(key).finally(() => {
        if (this.#asking.get(id) === asking) this.#asking.delete(id);
      }),
    };
    this.#asking.set(id, asking);
    return asking.answered;
  }

  async #ask(scope: Partial<ObjectKey>): Promise<void> {
    const { overlay } = this;
    const { store } = this.#source;
    const listedAt = overlay.now();
    const { items, resourceVersion } = await this.#source.list(scope);
    for (const object of items) {
      const version = object.metadata?.resourceVersion ?? resourceVersion;
      if (overlay.isNews(keyOf(object), version))
        overlay.put(keyOf(object), this.#source.prepare(object), version);
    }
    const listed = new Set(items.map(idOf));
    const shown = scope.name
      ? []
      : scope.namespace
        ? store.index('namespace').find(scope.namespace)
        : store.list();
    for (const key of [...overlay.doubts.end(scope, listedAt), ...shown.map(keyOf)]) {
      if (!listed.has(formatKey(key)) && overlay.isNews(key, resourceVersion)) {
        overlay.put(key, undefined, resourceVersion);
      }
    }
  }
}
