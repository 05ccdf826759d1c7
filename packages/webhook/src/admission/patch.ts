import { fromWire, type KubeObject, type Resource, toWire } from '@keelson/core';
import jsonPatch, { type Operation } from 'fast-json-patch';

type Fields = Record<string, unknown>;

/** The JSON Patch from the object that the API server sent to the edited draft. */
export function patchFor(resource: Resource, sent: object, draft: KubeObject): Operation[] {
  const [before, after] = withoutEqualFields(sent as Fields, draft as Fields);
  // Decoding drops the nulls that stand for unset times. That is not an edit, so both sides go through the codec.
  return jsonPatch.compare(toWire(resource, fromWire(resource, before)), toWire(resource, after));
}

/** A mutator changes little, and encoding and comparing the rest would be most of an admission's time. */
function withoutEqualFields(left: Fields, right: Fields): [Fields, Fields] {
  const [before, after]: [Fields, Fields] = [Object.create(null), Object.create(null)];
  for (const key of Object.keys(right)) {
    const [old, value] = [left[key], right[key]];
    if (!Object.hasOwn(left, key)) after[key] = value;
    else if (!isSame(old, value)) {
      [before[key], after[key]] =
        isPlain(old) && isPlain(value) ? withoutEqualFields(old, value) : [old, value];
    }
  }
  for (const key of Object.keys(left)) if (!Object.hasOwn(right, key)) before[key] = left[key];
  return [before, after];
}

/** Stricter than it need be: reordered keys count as a difference, and the comparison then finds none. */
function isSame(json: unknown, value: unknown): boolean {
  if (json === value) return true;
  if (Array.isArray(json)) {
    return (
      Array.isArray(value) &&
      json.length === value.length &&
      json.every((item, index) => isSame(item, value[index]))
    );
  }
  if (!isPlain(json) || !isPlain(value)) return false;
  const keys = Object.keys(value);
  let count = 0;
  for (const key in json) if (key !== keys[count++] || !isSame(json[key], value[key])) return false;
  return count === keys.length;
}

function isPlain(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
