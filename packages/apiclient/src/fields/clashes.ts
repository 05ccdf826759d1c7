import { asKubeError, cloneObject, isInvalid } from '@keelson/core';
import { isBuiltIn, isRecord, isSameJson } from '@keelson/core/toolkit';
import type { V1StatusCause } from '@kubernetes/client-node';
import type { Kind } from '../identity.ts';
import { recordAt, valueAt, type Wire } from '../wire.ts';
import { memberOf } from './field-set.ts';
import type { Ownership } from './managed-fields.ts';
import { descend, listKeyAt, type Place } from './place.ts';

// How the server says that a volume has two sources, a probe two handlers, or a variable two values.
const ONE_OF_MANY =
  /may not specify more than 1|may not be specified when `value`|may not have more than one field/;

/**
 * Merging a valid manifest into a valid object can give an invalid one: two ports of one name, or `Recreate` beside
 * the default `rollingUpdate`. This is `merged` without what the server's refusal blames and the manifest does not
 * name, or `undefined` if there is no such thing. It drops what another manager owns only with `force`.
 */
export function withoutClashes(
  kind: Kind,
  merged: Wire,
  manifest: Wire,
  { refusal, force, ...ownership }: Ownership & { refusal: unknown; force: boolean | undefined },
): Wire | undefined {
  // The rules of a custom resource do not say which of their fields exclude each other.
  if (!isInvalid(refusal) || !isBuiltIn(kind.apiVersion)) return undefined;
  // Causes count list entries, so nothing is taken out before all have been followed.
  const drops: (() => unknown)[] = [];
  const mayDrop = (place: Place): boolean => Boolean(force) || !place.others;

  function inRecord(record: Wire, wanted: Wire, steps: string[], place: Place, cause: V1StatusCause): void {
    const [step = '', ...rest] = steps;
    // The server spells a few fields as Go does.
    const name = Object.hasOwn(record, step) ? step : step.replace(/^./, (first) => first.toLowerCase());
    const drop = (field: string): unknown =>
      mayDrop(descend(place, `f:${field}`)) && drops.push(() => delete record[field]);
    const [value, named, inner] = [valueAt(record, name), valueAt(wanted, name), descend(place, `f:${name}`)];
    if (named == null) {
      const isLeftOver = inner.mine !== undefined || !inner.others;
      const isExcluded = rest.length === 0 && cause.reason !== 'FieldValueRequired';
      if (isLeftOver || isExcluded) drop(name);
    } else if (rest.length > 0) {
      if (Array.isArray(value) && Array.isArray(named)) inList(value, named, rest, inner, cause);
      else if (isRecord(value)) inRecord(value, recordAt(named), rest, inner, cause);
    }
    if (rest.length > 0 || !ONE_OF_MANY.test(cause.message ?? '')) return;
    for (const [field, rival] of Object.entries(record))
      if (valueAt(wanted, field) == null && (isRecord(rival) || field === 'value')) drop(field);
  }

  function inList(
    list: unknown[],
    wanted: unknown[],
    steps: string[],
    place: Place,
    cause: V1StatusCause,
  ): void {
    const [index, ...rest] = steps;
    const [listKey, blamed] = [listKeyAt(place), list[Number(index)]];
    if (!listKey || !isRecord(blamed)) return;
    const idOf = (entry: unknown): string => memberOf(entry, listKey);
    const namedById = new Map(wanted.map((entry) => [idOf(entry), entry]));
    const named = namedById.get(idOf(blamed));
    const isRival = (entry: unknown): boolean => {
      if (cause.reason === 'FieldValueDuplicate')
        return isSameJson(valueAt(entry, ...rest), valueAt(blamed, ...rest));
      // A port may go without a name only while it is the only one.
      return (
        cause.reason === 'FieldValueRequired' && rest.length === 1 && (entry === blamed || Boolean(named))
      );
    };
    for (const entry of list) {
      if (!namedById.has(idOf(entry)) && isRival(entry) && mayDrop(descend(place, idOf(entry))))
        drops.push(() => list.includes(entry) && list.splice(list.indexOf(entry), 1));
    }
    if (isRecord(named)) inRecord(blamed, named, rest, descend(place, idOf(blamed)), cause);
  }

  const repaired = cloneObject(merged);
  for (const cause of asKubeError(refusal)?.causes ?? []) {
    // A reference to something that the manifest has dropped is no reason to remove what refers to it.
    if (!cause.field || cause.reason === 'FieldValueNotFound') continue;
    inRecord(
      repaired,
      manifest,
      cause.field.split(/[.[\]]+/).filter(Boolean),
      { kind, path: '', ...ownership },
      cause,
    );
  }
  for (const drop of drops) drop();
  return isSameJson(repaired, merged) ? undefined : repaired;
}
