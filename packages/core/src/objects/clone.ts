import { copyDeepJson, MAX_RECURSION } from './deep-json.ts';
import { type JsonRecord, setOwn } from './json.ts';
import { describeObject, keyOf, type KubeObject } from './kube-object.ts';
import { MicroTime } from './time.ts';

type Leaf =
  | string
  | number
  | boolean
  | null
  | undefined
  | { toJSON(): unknown }
  | ReadonlyMap<unknown, unknown>
  | ReadonlySet<unknown>
  | ((...args: never[]) => unknown);

/** `T` with no `readonly`, at any depth. It does not distribute, so generic code can still use it as a `T`. */
export type Editable<T> = [unknown] extends [T]
  ? T
  : [T] extends [Leaf]
    ? T
    : { -readonly [Field in keyof T]: Editable<T[Field]> };

/** A deep, unfrozen copy of an API object. Unlike `structuredClone`, it keeps a Lease's microseconds. */
export function cloneObject<T>(object: T): Editable<T> & T {
  try {
    return clone(object, 0) as Editable<T> & T;
  } catch (error) {
    const { kind = 'Object', metadata } = object as KubeObject;
    if (!(error instanceof RangeError) || !metadata?.name) throw error;
    const name = describeObject({ kind }, keyOf({ metadata }));
    throw new RangeError(`${name} cannot be copied. ${error.message}`, { cause: error });
  }
}

function clone(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth > MAX_RECURSION) return copyDeepJson(value);
  if (Array.isArray(value)) return value.map((item) => clone(item, depth + 1));
  if (value instanceof Date) {
    return value.constructor === Date ? new Date(value.getTime()) : new MicroTime(value.toISOString());
  }
  // A Quantity, Map or Buffer has no fields to copy. Left as it is, it reaches the codec, which writes or refuses it.
  if (Symbol.iterator in value || typeof (value as JsonRecord)['toJSON'] === 'function') return value;
  const copy: JsonRecord = {};
  for (const key of Object.keys(value)) setOwn(copy, key, clone((value as JsonRecord)[key], depth + 1));
  return copy;
}
