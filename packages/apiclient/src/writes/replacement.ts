import { groupOf, isRecord, type Resource } from '@keelson/core';
import { listAt, recordAt, valueAt, type Wire } from '../wire.ts';
import { KEPT_FIELDS, type KeptField } from './kept-fields.ts';

/** The desired object, with what others own carried over from the live one. */
export function replacementFor({ apiVersion, kind }: Resource, live: Wire, desired: Wire): Wire {
  const group = groupOf(apiVersion);
  const groupKind = group ? `${kind}.${group}` : kind;
  let replacement = desired;
  for (const field of KEPT_FIELDS) {
    if (field.kinds?.includes(groupKind) === false || field.when?.(live, desired) === false) continue;
    replacement = keep(live, replacement, field.path.split('.'), field) as Wire;
  }
  return replacement;
}

function keep(live: unknown, desired: unknown, [step, ...rest]: string[], field: KeptField): unknown {
  if (live == null) return desired;
  if (step === undefined) return desired == null || (field.emptyIsUnset && isEmpty(desired)) ? live : desired;
  // A value of the wrong type is left for the server to refuse.
  if (!isRecord(live) || !isRecord(desired ?? {})) return desired;
  if (step === '*') return { ...live, ...recordAt(desired) };

  const [name = '', key] = step.split(/[[\]]/);
  const wanted = valueAt(desired, name);
  let kept: unknown;
  if (key === undefined) kept = keep(valueAt(live, name), wanted, rest, field);
  else if (!Array.isArray(wanted ?? [])) kept = wanted;
  else if (rest.length > 0) kept = keepInEntries(listAt(live, name), listAt(desired, name), key, rest, field);
  else kept = keepEntries(listAt(live, name), listAt(desired, name), key, field);
  return kept === undefined ? desired : { ...recordAt(desired), [name]: kept };
}

function keepInEntries(
  live: unknown[],
  desired: unknown[],
  key: string,
  path: string[],
  field: KeptField,
): unknown[] | undefined {
  if (desired.length === 0) return undefined;
  const liveById = indexBy(key, live);
  return desired.map((entry) => keep(liveById.get(identify(entry, key)), entry, path, field));
}

/** Entries stay in their live order, since a new order would be a change. */
function keepEntries(
  live: unknown[],
  desired: unknown[],
  key: string,
  { only = () => true }: KeptField,
): unknown[] | undefined {
  if (live.length === 0) return undefined;
  const desiredById = indexBy(key, desired);
  const staying = live.filter((entry) => only(entry) || desiredById.has(identify(entry, key)));
  return [...new Map([...indexBy(key, staying), ...desiredById]).values()];
}

function indexBy(key: string, entries: unknown[]): Map<string, unknown> {
  return new Map(entries.map((entry) => [identify(entry, key), entry]));
}

function identify(entry: unknown, key: string): string {
  const id = key ? valueAt(entry, key) : entry;
  return JSON.stringify(id ?? null, isRecord(id) ? Object.keys(id).sort() : undefined);
}

function isEmpty(value: unknown): boolean {
  return value === '' || (Array.isArray(value) && value.length === 0);
}
