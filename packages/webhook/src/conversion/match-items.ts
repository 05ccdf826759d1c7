import { createHash } from 'node:crypto';
import { isRecord } from '@keelson/core/toolkit';
import { asStored, type Schema } from './as-stored.ts';

/** Recognises a list item after an edit, without holding its values. */
export interface Fingerprint {
  /** The digest of what identifies the item: its list keys, else its `name`, or the whole of a scalar. */
  key?: string;
  /** A digest for each field. */
  fields: string[];
}

// Past this many pairs, items that have no key and were all edited are matched by position.
const MAX_COMPARISONS = 250_000;

export function digest(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(asStored(value, undefined)))
    .digest('hex')
    .slice(0, 10);
}

export function fingerprintOf(item: unknown, list: Schema | undefined): Fingerprint {
  if (!isRecord(item)) return { key: digest(item), fields: [] };
  const keys = (list?.['x-kubernetes-list-map-keys'] ?? ['name']).map((name) => item[name]);
  const fields = Object.entries(item).map(digest).sort();
  return keys.includes(undefined) ? { fields } : { key: digest(keys), fields };
}

/** For each item of `after`, the index of the item of `before` that it stands for, if any. */
export function matchItems(before: Fingerprint[], after: Fingerprint[]): (number | undefined)[] {
  const origins: (number | undefined)[] = after.map(() => undefined);
  const free = new Map(before.entries());
  const open = new Map(after.entries());
  const pair = (index: number, place: number): void => {
    if (!free.has(index) || !open.has(place)) return;
    origins[place] = index;
    free.delete(index);
    open.delete(place);
  };

  const pairEqual = (identify: (print: Fingerprint) => string | undefined): void => {
    const waiting = new Map<string | undefined, number[]>();
    for (const [index, print] of [...free].reverse()) {
      const id = identify(print);
      if (id !== undefined) (waiting.get(id) ?? waiting.set(id, []).get(id))?.push(index);
    }
    for (const [place, print] of open) pair(waiting.get(identify(print))?.pop() ?? -1, place);
  };
  pairEqual(({ key, fields }) => `${key} ${fields.join()}`);
  pairEqual(({ key }) => key);

  // An item with another key is another item, and must not inherit what this one held.
  const mayBeSame = (old: Fingerprint | undefined, print: Fingerprint): boolean =>
    old !== undefined && (old.key === undefined || print.key === undefined);
  const candidates: { index: number; place: number; shared: number }[] = [];
  for (const [place, print] of free.size * open.size > MAX_COMPARISONS ? [] : open) {
    const fields = new Set(print.fields);
    for (const [index, old] of free) {
      const shared = mayBeSame(old, print) ? old.fields.filter((field) => fields.has(field)).length : 0;
      if (shared > 0) candidates.push({ index, place, shared });
    }
  }
  const distance = ({ index, place }: { index: number; place: number }): number => Math.abs(index - place);
  candidates.sort((left, right) => right.shared - left.shared || distance(left) - distance(right));
  for (const { index, place } of candidates) pair(index, place);
  for (const [place, print] of open) if (mayBeSame(free.get(place), print)) pair(place, place);
  return origins;
}
