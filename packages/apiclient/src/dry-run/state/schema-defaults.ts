import { isRecord } from '@keelson/core/toolkit';
import type { Kind } from '../../identity.ts';
import type { Wire } from '../../wire.ts';

/** Fills in the spec's defaults, if the kind is a resource from `defineCustomResource`. */
export function withSchemaDefaults(kind: Kind & { parse?: (object: Wire) => Wire }, object: Wire): Wire {
  if (!kind.parse) return object;
  try {
    return { ...object, spec: fillIn(object['spec'], kind.parse({ spec: object['spec'] })['spec']) };
  } catch {
    // A dry run does not validate, so an invalid object is stored as it is.
    return object;
  }
}

/** `parsed` lacks the fields that the schema does not know, and the cluster's CRD may know them. */
function fillIn(given: unknown, parsed: unknown): unknown {
  if (Array.isArray(given) && Array.isArray(parsed))
    return given.map((item, index) => fillIn(item, parsed[index]));
  if (!isRecord(given) || !isRecord(parsed)) return given === undefined ? parsed : given;
  const filled = Object.entries(parsed).map(([field, value]) => [field, fillIn(given[field], value)]);
  return { ...given, ...Object.fromEntries(filled) };
}
