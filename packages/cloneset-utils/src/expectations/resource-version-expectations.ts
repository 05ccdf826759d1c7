import { formatKey, keyOf, type KubeObject, type ObjectInput } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { type ExpectationOptions, type ExpectationStatus, Ledger } from './ledger.ts';

/**
 * The versions that a controller has written, by UID, so that it can tell when its cache is older than they are.
 *
 * @example
 * versions.expect(await client.update(Pods, pod));
 * // In a later reconcile:
 * const { satisfied, expiresInMs } = versions.check(cachedPod);
 * if (!satisfied) return { requeueAfterMs: expiresInMs };
 */
export class ResourceVersionExpectations {
  readonly #ledger: Ledger;

  constructor(options: ExpectationOptions = {}) {
    this.#ledger = new Ledger(options);
  }

  /** How many objects have an unmet expectation. */
  get size(): number {
    return this.#ledger.size;
  }

  /** Waits for the version that a write returned, unless a higher one is awaited already. */
  expect(object: ObjectInput<KubeObject>): void {
    const uid = uidOf(object);
    const version = versionOf(object);
    if (!uid || version === undefined) {
      throw new TypeError(
        `${quote(formatKey(keyOf(object)))} needs a uid and a numeric resourceVersion. Pass what the server returned.`,
      );
    }
    const awaited = this.#ledger.goalOf(uid);
    if (awaited === undefined || version > BigInt(awaited)) this.#ledger.add(uid, `${version}`, `${version}`);
  }

  /** Reports an object from the cache. An equal or higher version meets the expectation. */
  observe(object: ObjectInput<KubeObject>): void {
    const awaited = this.#ledger.goalOf(uidOf(object));
    if (awaited !== undefined && (versionOf(object) ?? -1) >= BigInt(awaited)) this.delete(object);
  }

  /** Observes the object, and returns whether it is recent enough. `missing` is the version that is awaited. */
  check(object: ObjectInput<KubeObject>): ExpectationStatus<string | undefined> {
    this.observe(object);
    const status = this.#ledger.check(uidOf(object));
    return { ...status, missing: status.missing[0] };
  }

  /** Forgets an object that is gone. */
  delete(object: ObjectInput<KubeObject>): void {
    this.#ledger.delete(uidOf(object));
  }
}

function uidOf(object: ObjectInput<KubeObject>): string {
  return object.metadata?.uid ?? '';
}

/** Versions are unsigned 64-bit integers, which a `number` cannot hold. */
function versionOf(object: ObjectInput<KubeObject>): bigint | undefined {
  const text = object.metadata?.resourceVersion ?? '';
  return /^\d{1,20}$/.test(text) && BigInt(text) < 2n ** 64n ? BigInt(text) : undefined;
}
