import { untilAborted } from '../async/sleep.ts';
import { fromWire } from '../codec/decode.ts';
import { toWire } from '../codec/encode.ts';
import { quote } from '../errors/text.ts';
import { isSameJson } from '../objects/deep-json.ts';
import { isRecord } from '../objects/json.ts';
import { describeObject, keyOf, type KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';

/**
 * Edits an object in place, and may be async. It can run several times, each time on a fresh copy, and after a
 * lost reply on its own stored result. So it must be idempotent. If it throws, nothing is written.
 */
export type Mutator<T> = (object: T) => unknown;

export function checkMutator(name: string, mutator: unknown): void {
  if (typeof mutator !== 'function') {
    throw new TypeError(`${name} must be a function that edits the object, but is ${quote(mutator)}.`);
  }
}

/** The edited copy, or `undefined` if the mutator changed nothing. Refuses a rename, and a returned copy. */
export async function runMutator<T extends KubeObject>(
  resource: Resource<T>,
  current: T,
  mutator: Mutator<T>,
  signal: AbortSignal | undefined,
): Promise<T | undefined> {
  // The caller's own copy may hold times as text, which is not what the mutator's type promises.
  const draft = fromWire(resource, current);
  const before = toWire(resource, draft);
  const returned = await untilAborted(Promise.resolve(mutator(draft)), signal);
  const subject = `The mutator of ${describeObject(resource, keyOf(current))}`;
  if (!isSameJson(keyOf(draft), keyOf(current))) {
    throw new TypeError(
      `${subject} changed its name or namespace, so nothing was written. Leave both alone.`,
    );
  }
  if (!isSameJson(toWire(resource, draft), before)) return draft;
  if (isCopyOf(current, returned) && !isSameJson(toWire(resource, returned), before)) {
    throw new TypeError(
      `${subject} returned a changed copy, which is not written. Edit the argument itself.`,
    );
  }
  return undefined;
}

function isCopyOf(current: KubeObject, value: unknown): value is object {
  return isRecord(value) && value['kind'] === current.kind && keyOf(value).name === keyOf(current).name;
}
