import { freeze } from './frozen.ts';

type Fields = Record<string, unknown>;

interface Sharing {
  shareDates: boolean;
  /** The strings of this object that its donor lacks. A pod repeats many, such as its IP and its volume names. */
  strings: Map<string, string>;
}

// Deeper parts are frozen but not shared, so that no object can overflow the stack.
const MAX_DEPTH = 64;

/**
 * Freezes `object`, after replacing each of its parts by the equal part at the same path of the frozen `donor`.
 * Replicas, and versions of one object, are mostly equal, so this saves most of their memory. It keeps no table,
 * so a part lives only as long as an object that has it.
 *
 * A `Date` cannot be frozen, so `shareDates` is only for versions of one object.
 */
export function shareAndFreeze<T extends object>(object: T, donor: T | undefined, shareDates: boolean): T {
  return share(object, donor, { shareDates, strings: new Map() }, 0) as T;
}

function share(value: object, donor: unknown, sharing: Sharing, depth: number): object {
  if (value === donor) return value;
  if (typeof donor === 'object' && donor !== null && depth < MAX_DEPTH && Object.isExtensible(value)) {
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Object.getPrototypeOf(donor)) {
      if (prototype === Object.prototype)
        return shareFields(value as Fields, donor as Fields, sharing, depth);
      if (prototype === Array.prototype)
        return shareItems(value as unknown[], donor as unknown[], sharing, depth);
      if (sharing.shareDates && prototype === Date.prototype && +(value as Date) === +(donor as Date))
        return donor;
    }
  }
  freeze(value);
  return value;
}

function shareFields(value: Fields, donor: Fields, sharing: Sharing, depth: number): object {
  const keys = Object.keys(value);
  const donorKeys = Object.keys(donor);
  let isEqual = keys.length === donorKeys.length;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as string;
    // The order of keys shows in JSON, so it is part of being equal.
    const isInPlace = key === donorKeys[index];
    const theirs = isInPlace || Object.hasOwn(donor, key) ? donor[key] : undefined;
    const ours = value[key];
    if (typeof ours === 'object' && ours !== null) {
      const shared = share(ours, theirs, sharing, depth + 1);
      if (shared !== ours) replace(value, key, shared);
      isEqual &&= isInPlace && shared === theirs;
    } else {
      const isSame = Object.is(ours, theirs);
      // Equal strings are still two copies.
      if (typeof ours === 'string') replace(value, key, isSame ? theirs : firstCopyOf(ours, sharing));
      isEqual &&= isInPlace && isSame;
    }
  }
  return isEqual ? donor : Object.freeze(value);
}

function shareItems(value: unknown[], donor: unknown[], sharing: Sharing, depth: number): object {
  let isEqual = value.length === donor.length;
  for (let index = 0; index < value.length; index++) {
    const ours = value[index];
    const theirs = donor[index];
    if (typeof ours === 'object' && ours !== null) value[index] = share(ours, theirs, sharing, depth + 1);
    isEqual &&= Object.is(value[index], theirs);
  }
  return isEqual ? donor : Object.freeze(value);
}

function replace(fields: Fields, key: string, equalValue: unknown): void {
  try {
    fields[key] = equalValue;
  } catch {
    // A transform may return a read-only field, which then keeps its own copy.
  }
}

function firstCopyOf(text: string, { strings }: Sharing): string {
  const first = strings.get(text);
  if (first === undefined) strings.set(text, text);
  return first ?? text;
}
