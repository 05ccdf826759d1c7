import { fromWire, type KubeObject, type Resource, toWire } from '@keelson/core';
import jsonPatch, { type Operation } from 'fast-json-patch';

/** The JSON Patch from the object that the API server sent to the edited draft. */
export function patchFor(resource: Resource, sent: object, draft: KubeObject): Operation[] {
  const edited = toWire(resource, draft);
  const patch = jsonPatch.compare(sent, edited);
  // Decoding drops the nulls that stand for unset times. That is not an edit, so compare with the decoded form.
  const removesNull = patch.some(
    ({ op, path }) => op === 'remove' && jsonPatch.getValueByPointer(sent, path) === null,
  );
  return removesNull ? jsonPatch.compare(toWire(resource, fromWire(resource, sent)), edited) : patch;
}
