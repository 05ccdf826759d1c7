import { checkDepth, type JsonRecord, setOwn } from './json.ts';
import { MicroTime } from './time.ts';

/** A deep, unfrozen copy of an API object. Unlike `structuredClone`, it keeps a Lease's microseconds. */
export function cloneObject<T>(object: T): T {
  return clone(object, 0) as T;
}

function clone(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  checkDepth(depth);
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
