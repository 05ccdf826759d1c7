import { isDeepStrictEqual } from 'node:util';
import {
  cloneObject,
  isRecord,
  keyOf,
  type KubeObject,
  quote,
  type Resource,
  toWire,
  untilAborted,
} from '@keelson/core';
import { nameObject } from '../identity.ts';

/**
 * Edits an object in place, and may be async. It can run several times, each on a fresh copy, and after a lost
 * reply on its own stored result: so it must be idempotent. If it throws, nothing is written.
 */
export type Mutator<T> = (object: T) => unknown;

export function checkMutator(name: string, mutator: unknown): void {
  if (typeof mutator !== 'function') {
    throw new TypeError(`${name} must be a function that edits the object, but is ${quote(mutator)}.`);
  }
}

/** The edited copy, or `undefined` if the mutator changed nothing. */
export async function runMutator<T extends KubeObject>(
  resource: Resource<T>,
  live: T,
  mutator: Mutator<T>,
  signal: AbortSignal | undefined,
): Promise<T | undefined> {
  const edited = cloneObject(live);
  const returned = await untilAborted(Promise.resolve(mutator(edited)), signal);
  const subject = `The mutator of ${nameObject(resource, keyOf(live))}`;
  if (!isDeepStrictEqual(keyOf(edited), keyOf(live))) {
    throw new TypeError(
      `${subject} changed its name or namespace, so nothing was written. Leave both alone.`,
    );
  }
  const before = toWire(resource, live);
  if (!isDeepStrictEqual(toWire(resource, edited), before)) return edited;
  if (isCopyOf(live, returned) && !isDeepStrictEqual(toWire(resource, returned), before)) {
    throw new TypeError(
      `${subject} returned a changed copy, which is not written. Edit the argument itself.`,
    );
  }
  return undefined;
}

function isCopyOf(live: KubeObject, value: unknown): value is object {
  return isRecord(value) && value['kind'] === live.kind && keyOf(value).name === keyOf(live).name;
}
