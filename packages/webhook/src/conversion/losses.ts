import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '@keelson/core/toolkit';
import { fieldSchema, hasTypeOf, type Schema } from './as-stored.ts';
import { fingerprintOf, type Fingerprint, matchItems } from './match-items.ts';

export type Fields = Record<string, unknown>;

/** One field that a round trip changed. This is stored in clusters, so every later release must read it. */
export interface Loss {
  path: string[];
  /** How many of its parents came back. If an edit removes one of those, the field goes with it. */
  parents: number;
  /** The original value, and the one that came back. Either may be absent. */
  was?: unknown;
  became?: unknown;
  /** In place of those two, for a list that came back: each item that did, with its original index if it had one. */
  items?: { print: Fingerprint; index?: number | undefined; losses?: Loss[] | undefined }[];
  /** The items that did not. */
  hidden?: { index: number; was: unknown }[];
}

const own = (fields: Fields, name: string): unknown =>
  Object.hasOwn(fields, name) ? fields[name] : undefined;

/** What must be put back into `became` to give `was`. */
export function findLosses(was: unknown, became: unknown, schema: Schema | undefined): Loss[] {
  const losses: Loss[] = [];
  function visit(
    was: unknown,
    became: unknown,
    schema: Schema | undefined,
    path: string[],
    parents: number,
  ): void {
    if (isRecord(was) && (isRecord(became) || (became === undefined && Object.keys(was).length > 0))) {
      const back = became ?? {};
      const within = became ? path.length : parents;
      for (const name of new Set([...Object.keys(was), ...Object.keys(back)]))
        visit(own(was, name), own(back, name), fieldSchema(schema, name), [...path, name], within);
    } else if (was === became || isDeepStrictEqual(was, became)) return;
    else if (Array.isArray(was) && Array.isArray(became))
      losses.push({ path, parents, ...findListLosses(was, became, schema) });
    else losses.push({ path, parents, was, became });
  }
  visit(was, became, schema, [], 0);
  return losses;
}

function findListLosses(
  was: unknown[],
  became: unknown[],
  schema: Schema | undefined,
): Pick<Loss, 'items' | 'hidden'> {
  const print = (item: unknown): Fingerprint => fingerprintOf(item, schema);
  const prints = became.map(print);
  const origins = matchItems(was.map(print), prints);
  const returned = new Set(origins);
  return {
    items: origins.map((index, place) => {
      const losses = index === undefined ? [] : findLosses(was[index], became[place], schema?.items);
      return { print: prints[place] as Fingerprint, index, ...(losses.length > 0 && { losses }) };
    }),
    hidden: was.flatMap((item, index) => (returned.has(index) ? [] : [{ index, was: item }])),
  };
}

/** Puts back each loss whose field nobody has edited since. It may change `value` in place. */
export function restore(value: unknown, losses: Loss[], schema: Schema | undefined): unknown {
  return losses.reduce((current, loss) => restoreAt(current, loss, 0, schema), value);
}

function restoreAt(value: unknown, loss: Loss, depth: number, schema: Schema | undefined): unknown {
  const name = loss.path[depth];
  if (name === undefined) {
    const restored = restoreField(value, loss, schema);
    return hasTypeOf(restored, schema) ? restored : value;
  }
  const fields = value === undefined && depth > loss.parents && hasTypeOf({}, schema) ? {} : value;
  if (!isRecord(fields)) return value;
  const field = restoreAt(own(fields, name), loss, depth + 1, fieldSchema(schema, name));
  if (field === undefined) {
    delete fields[name];
    return value;
  }
  // Assignment would treat a map's key `__proto__` as the prototype.
  return Object.defineProperty(fields, name, {
    value: field,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}

function restoreField(value: unknown, loss: Loss, schema: Schema | undefined): unknown {
  const { was, became, items, hidden = [] } = loss;
  if (items) return Array.isArray(value) ? restoreList(value, items, hidden, schema) : value;
  if (isDeepStrictEqual(value, became)) return was;
  // An edit that starts a list adds to the items that its version could not show.
  if (became !== undefined || !Array.isArray(was) || !Array.isArray(value)) return value;
  return restoreList(
    value,
    [],
    was.map((item, index) => ({ index, was: item })),
    schema,
  );
}

function restoreList(
  list: unknown[],
  items: NonNullable<Loss['items']>,
  hidden: NonNullable<Loss['hidden']>,
  schema: Schema | undefined,
): unknown[] {
  const prints = list.map((item) => fingerprintOf(item, schema));
  const origins = matchItems(
    items.map(({ print }) => print),
    prints,
  );
  const visible = list.flatMap((item, place) => {
    const origin = items[origins[place] ?? -1];
    // The round trip made this item up.
    if (origin && origin.index === undefined && isDeepStrictEqual(origin.print, prints[place])) return [];
    return {
      item: restore(item, origin?.losses ?? [], schema?.items),
      index: origin?.index ?? items.length + hidden.length,
    };
  });
  // A converter may sort a list. If the edit has not moved an item, the original order comes back.
  if (list.length === items.length && origins.every((origin, place) => origin === place))
    visible.sort((left, right) => left.index - right.index);
  const restored = visible.map(({ item }) => item);
  const taken = new Set(prints.map(({ key }) => key));
  const isKeyed = schema?.['x-kubernetes-list-map-keys'] || schema?.['x-kubernetes-list-type'] === 'set';
  for (const { index, was } of hidden) {
    if (!isKeyed || !taken.has(fingerprintOf(was, schema).key)) restored.splice(index, 0, was);
  }
  return restored;
}
