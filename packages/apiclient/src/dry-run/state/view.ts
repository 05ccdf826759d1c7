import {
  CustomResourceDefinitions,
  formatKey,
  groupOf,
  isNotFound,
  keyOf,
  type ObjectKey,
  type Resource,
  toWire,
} from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import { listAt, textAt, type Wire, withMetadata } from '../../wire.ts';
import { type DryRunAction, firstReply, type Reactor } from '../action.ts';
import type { DryRunGetter } from '../getters/getter.ts';
import { selectionOf } from './selection.ts';
import type { Slot, Store } from './store.ts';
import { FIRST_VERSION, formatCursor } from './versions.ts';

export interface Listing {
  items: Wire[];
  resourceVersion: string | undefined;
}

/** The simulated state: the store, over the getter, over the appended reactors. */
export class View {
  readonly store: Store;
  readonly getter: DryRunGetter | undefined;
  readonly #fallbacks: readonly Reactor[];

  constructor(store: Store, getter: DryRunGetter | undefined, fallbacks: readonly Reactor[]) {
    this.store = store;
    this.getter = getter;
    this.#fallbacks = fallbacks;
  }

  /**
   * Hands `use` what is known of a name, or `undefined` if a getter leaves it open. Nothing comes between the last
   * look at the store and `use`, so a write that it makes is atomic.
   */
  async withSlot<T>(
    resource: Resource,
    key: ObjectKey,
    signal: AbortSignal,
    use: (slot: Slot | undefined) => T,
  ): Promise<T> {
    const beneath =
      this.store.recall(resource, key) ?? (await this.getBeneath({ verb: 'get', resource, ...key }, signal));
    signal.throwIfAborted();
    return use(this.store.recall(resource, key) ?? beneath);
  }

  async getBeneath(action: DryRunAction, signal: AbortSignal): Promise<Slot | undefined> {
    try {
      const reply =
        (await this.getter?.handleGetAction(action, { signal })) ??
        (await firstReply(this.#fallbacks, action));
      if (reply !== undefined) return { object: adopt(action.resource, reply) };
      return this.getter ? undefined : { object: undefined };
    } catch (error) {
      if (isNotFound(error)) return { object: undefined };
      throw error;
    }
  }

  /** `undefined` if nobody handles the list. */
  async listBeneath(action: DryRunAction, signal: AbortSignal): Promise<Listing | undefined> {
    try {
      const reply =
        (await this.getter?.handleListAction(action, { signal })) ??
        (await firstReply(this.#fallbacks, action));
      return reply === undefined ? undefined : toListing(action.resource, reply);
    } catch (error) {
      if (isNotFound(error) && this.#isSimulatedKind(action.resource)) return toListing(action.resource, []);
      throw error;
    }
  }

  /** Lays the store over what `listBeneath` found. */
  overlay(action: DryRunAction, beneath: Listing | undefined): Listing {
    const { resource } = action;
    const untouched = (beneath?.items ?? []).filter((object) => !this.store.recall(resource, keyOf(object)));
    const items = [...untouched, ...this.store.objectsOf(resource)]
      .filter(selectionOf(action))
      .map((object) => ({ key: formatKey(keyOf(object)), object }))
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map(({ object }) => object);
    return {
      items,
      resourceVersion: formatCursor({ simulated: this.store.version, real: beneath?.resourceVersion }),
    };
  }

  #isSimulatedKind(resource: Resource): boolean {
    const crd = this.store.recall(CustomResourceDefinitions, {
      name: `${resource.plural}.${groupOf(resource.apiVersion)}`,
    });
    return crd?.object !== undefined || this.store.objectsOf(resource).length > 0;
  }
}

/** An object from user code, as a server would send it. Without a version it could not be updated. */
export function adopt(resource: Resource, reply: unknown): Wire {
  if (!isRecord(reply)) {
    throw new TypeError(
      `A getter or reactor must answer with a ${resource.kind} object, but gave ${quote(reply)}.`,
    );
  }
  const object = { apiVersion: resource.apiVersion, kind: resource.kind, ...toWire(resource, reply) };
  return textAt(object, 'metadata', 'resourceVersion')
    ? object
    : withMetadata(object, { resourceVersion: String(FIRST_VERSION) });
}

export function toListing(resource: Resource, reply: unknown): Listing {
  if (!Array.isArray(reply) && !(isRecord(reply) && 'items' in reply)) {
    throw new TypeError(
      `A getter or reactor must answer a list of ${resource.plural} with an array or { items }.`,
    );
  }
  const items: unknown[] = Array.isArray(reply) ? reply : listAt(reply, 'items');
  return {
    items: items.map((item) => adopt(resource, item)),
    resourceVersion: textAt(reply, 'resourceVersion'),
  };
}
