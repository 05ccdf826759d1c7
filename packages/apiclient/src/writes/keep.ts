import { groupOf, type Resource } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { listAt, recordAt, valueAt, type Wire } from '../wire.ts';
import { KEPT_FIELDS, type KeptField } from './kept-fields.ts';

type Rule = KeptField & { onlyIfMentioned?: boolean };

const PLACEHOLDER_FIELDS = KEPT_FIELDS.filter(({ isPlaceholder }) => isPlaceholder).map((field): Rule => ({
  ...field,
  onlyIfMentioned: true,
}));

/** `merged` with the kept fields carried over from the live object. */
export function withKeptFields(resource: Resource, live: Wire, merged: Wire, manifest: Wire): Wire {
  return rulesFor(KEPT_FIELDS, resource, manifest).reduce(
    (object, rule) => keepField(live, object, rule),
    merged,
  );
}

/** For an apply, which needs no help with the fields that it leaves out: only placeholders get the live value. */
export function withPlaceholdersFilled(resource: Resource, live: Wire, manifest: Wire): Wire {
  return rulesFor(PLACEHOLDER_FIELDS, resource, manifest).reduce(
    (object, rule) => keepField(live, object, rule),
    manifest,
  );
}

function rulesFor(rules: readonly Rule[], { apiVersion, kind }: Resource, manifest: Wire): Rule[] {
  const group = groupOf(apiVersion);
  const groupKind = group ? `${kind}.${group}` : kind;
  return rules.filter(
    ({ kinds, when }) => (kinds?.includes(groupKind) ?? true) && (when?.(manifest) ?? true),
  );
}

function keepField(live: Wire, desired: Wire, rule: Rule): Wire {
  return keep(live, desired, rule.path.split('.'), rule) as Wire;
}

function keep(live: unknown, desired: unknown, [step, ...rest]: string[], field: Rule): unknown {
  if (live == null || (desired == null && field.onlyIfMentioned)) return desired;
  if (step === undefined)
    return desired === undefined || field.isPlaceholder?.(desired, live) ? live : desired;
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
  field: Rule,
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
