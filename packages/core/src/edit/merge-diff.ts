import { isSameJson } from '../objects/deep-json.ts';
import { isRecord, type JsonRecord, setOwn } from '../objects/json.ts';

/** The JSON merge patch (RFC 7386) from one wire object to another. A list that differs is sent whole. */
export function mergeDiff(before: JsonRecord, after: JsonRecord): JsonRecord {
  const patch: JsonRecord = {};
  for (const key of Object.keys(before)) if (!Object.hasOwn(after, key)) setOwn(patch, key, null);
  for (const [key, value] of Object.entries(after)) {
    const old = Object.hasOwn(before, key) ? before[key] : undefined;
    if (isSameJson(old, value)) continue;
    setOwn(patch, key, isRecord(old) && isRecord(value) ? mergeDiff(old, value) : value);
  }
  return patch;
}
