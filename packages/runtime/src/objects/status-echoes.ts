import { formatKey, keyOf, type KubeObject, type ObjectKey } from '@keelson/core';
import { isSameJson } from '@keelson/core/toolkit';

type WithStatus = KubeObject & { status?: unknown };

// More than this many are waiting only if the watch has skipped some.
const MAX_PENDING = 16;

/**
 * Recognises a reconciler's own status writes when the watch reports them. If they triggered a reconcile, a status
 * with a time or a request ID in it would loop with no backoff.
 */
export class StatusEchoes {
  readonly #pending = new Map<string, unknown[]>();

  /** Call it before the write, since the watch can be faster than the reply. */
  expect(object: WithStatus): void {
    const id = formatKey(keyOf(object));
    this.#pending.set(id, [...(this.#pending.get(id) ?? []), toJson(object.status)].slice(-MAX_PENDING));
  }

  forget(key: ObjectKey): void {
    this.#pending.delete(formatKey(key));
  }

  isEcho(previous: WithStatus, object: WithStatus): boolean {
    const pending = this.#pending.get(formatKey(keyOf(object)));
    if (!pending) return false;
    const status = toJson(object.status);
    const index = pending.findIndex((written) => isSameJson(written, status));
    pending.splice(0, index + 1);
    if (pending.length === 0) this.forget(keyOf(object));
    return index >= 0 && isSameJson(restOf(previous), restOf(object));
  }
}

function restOf(object: WithStatus): unknown {
  const metadata = { ...object.metadata, resourceVersion: undefined, managedFields: undefined };
  return toJson({ ...object, metadata, status: undefined });
}

function toJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null));
}
