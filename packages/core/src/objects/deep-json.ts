// The API server stores JSON that is nested far deeper than a recursive function can follow.
import { util } from '../built-in-modules.ts';
import { isRecord, type JsonRecord } from './json.ts';

/** A recursive copy hands whatever lies deeper than this to `copyDeepJson`. */
export const MAX_RECURSION = 500;
// The API server's own limit.
const MAX_DEPTH = 10_000;

/** Copies plain JSON without recursion. */
export function copyDeepJson(value: object): unknown {
  return JSON.parse(writeJson(value, Object.keys));
}

/** `JSON.stringify` for any nesting that the API server stores. */
export function stringifyJson(value: object): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return writeJson(value, Object.keys);
  }
}

/** `isDeepStrictEqual` for any nesting that the API server stores. */
export function isSameJson(a: unknown, b: unknown): boolean {
  try {
    return util().isDeepStrictEqual(a, b);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const sortedKeys = (record: object): string[] => Object.keys(record).sort();
    return writeJson(a, sortedKeys) === writeJson(b, sortedKeys);
  }
}

function writeJson(root: unknown, keysOf: (record: object) => string[]): string {
  const open: { container: object; keys: string[] | undefined; written: number }[] = [];
  const ancestors = new Set<object>();
  const parts: string[] = [];
  const write = (given: unknown): void => {
    const value: unknown =
      isRecord(given) && typeof given['toJSON'] === 'function' ? given['toJSON']() : given;
    if (typeof value !== 'object' || value === null) {
      // JSON would turn NaN into null, and in a patch null deletes the field.
      if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`${value} is not JSON.`);
      parts.push(JSON.stringify(value) ?? 'null');
      return;
    }
    if (ancestors.has(value) || open.length >= MAX_DEPTH)
      throw new RangeError('The object is circular or nested more than 10,000 levels deep.');
    const keys = isRecord(value) ? keysOf(value).filter((key) => value[key] !== undefined) : undefined;
    parts.push(keys ? '{' : '[');
    ancestors.add(value);
    open.push({ container: value, keys, written: 0 });
  };
  write(root);
  for (let top; (top = open.at(-1));) {
    const { container, keys } = top;
    const index = top.written++;
    if (index === (keys ?? (container as unknown[])).length) {
      parts.push(keys ? '}' : ']');
      ancestors.delete(container);
      open.pop();
    } else {
      if (index > 0) parts.push(',');
      if (keys) parts.push(JSON.stringify(keys[index]), ':');
      write((container as JsonRecord)[keys?.[index] ?? index]);
    }
  }
  return parts.join('');
}
