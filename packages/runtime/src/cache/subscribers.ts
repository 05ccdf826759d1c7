import type { Change } from '@keelson/core';
import type { Frozen } from './frozen.ts';

/** Called as the watch reports each change. A handler that throws or rejects is logged, and the others still run. */
export interface InformerHandlers<T> {
  onAdd?: ((object: Frozen<T>) => unknown) | undefined;
  onUpdate?: ((oldObject: Frozen<T>, newObject: Frozen<T>) => unknown) | undefined;
  /** Also called for an object that no longer matches the selector. A recreated object is a delete and then an add. */
  onDelete?: ((object: Frozen<T>) => unknown) | undefined;
  /** The CRD of an optional kind was installed or removed. */
  onServedChange?: ((isServed: boolean) => unknown) | undefined;
}

/** The handlers of one informer. */
export class Subscribers<T> {
  readonly #subscriptions = new Set<{ handlers: InformerHandlers<T> }>();
  readonly #onError: (error: unknown, object: T | undefined) => void;

  constructor(onError: (error: unknown, object: T | undefined) => void) {
    this.#onError = onError;
  }

  add(handlers: InformerHandlers<T>, existing: readonly T[]): () => void {
    const subscription = { handlers };
    this.#subscriptions.add(subscription);
    for (const object of existing) this.#call(handlers, () => handlers.onAdd?.(object as Frozen<T>), object);
    return () => void this.#subscriptions.delete(subscription);
  }

  announce(change: Change<T>): void {
    const object = change.object as Frozen<T>;
    this.#callAll((handlers) => {
      if (change.type === 'added') return handlers.onAdd?.(object);
      if (change.type === 'deleted') return handlers.onDelete?.(object);
      return handlers.onUpdate?.(change.previous as Frozen<T>, object);
    }, change.object);
  }

  announceServed(isServed: boolean): void {
    this.#callAll((handlers) => handlers.onServedChange?.(isServed), undefined);
  }

  #callAll(call: (handlers: InformerHandlers<T>) => unknown, object: T | undefined): void {
    // A copy, because a subscriber that a handler adds has already seen this change in its replay.
    for (const subscription of Array.from(this.#subscriptions)) {
      if (this.#subscriptions.has(subscription)) this.#call(subscription.handlers, call, object);
    }
  }

  #call(
    handlers: InformerHandlers<T>,
    call: (handlers: InformerHandlers<T>) => unknown,
    object: T | undefined,
  ): void {
    try {
      const result = call(handlers);
      if (result instanceof Promise) result.catch((error) => this.#onError(error, object));
    } catch (error) {
      this.#onError(error, object);
    }
  }
}
