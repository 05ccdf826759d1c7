import { encodeJsonPatch, encodeObject } from '../codec/encode.ts';
import { quote } from '../errors/text.ts';
import { isRecord, type JsonRecord } from '../objects/json.ts';
import type { ObjectKey } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { refuseTrimmed, withoutMark } from '../objects/trimmed.ts';
import type { DeleteOptions, Patch, PatchOptions } from './kube-client.ts';

type WireObject = JsonRecord & { metadata: JsonRecord };

const PATCH_CONTENT_TYPES = new Map([
  ['merge', 'application/merge-patch+json'],
  ['strategic', 'application/strategic-merge-patch+json'],
  ['json', 'application/json-patch+json'],
  ['apply', 'application/apply-patch+yaml'],
]);

/** A whole object for the wire, with its `apiVersion` and `kind`. */
export function objectBody(
  expected: Pick<Resource, 'apiVersion' | 'kind'>,
  object: unknown,
  type: string,
): WireObject {
  if (!isRecord(object)) throw new TypeError(`Expected a ${expected.kind} object, but got ${quote(object)}.`);
  for (const field of ['apiVersion', 'kind'] as const) {
    if (object[field] && object[field] !== expected[field]) {
      throw new TypeError(
        `The object's ${field} is ${quote(object[field])}, not "${expected[field]}". Pass the resource that matches it.`,
      );
    }
  }
  const wire = encodeObject(object, type);
  const metadata = isRecord(wire['metadata']) ? wire['metadata'] : {};
  return { ...wire, apiVersion: expected.apiVersion, kind: expected.kind, metadata };
}

export function patchBody(
  expected: Pick<Resource, 'apiVersion' | 'kind'>,
  key: ObjectKey,
  patch: Patch,
  type: string,
  { fieldManager, force }: PatchOptions,
): { contentType: string; body: object } {
  const contentType = PATCH_CONTENT_TYPES.get(patch?.type);
  if (!contentType) {
    throw new TypeError(
      `patch.type must be "merge", "strategic", "json" or "apply", but is ${quote(patch?.type)}.`,
    );
  }
  if (force && patch.type !== 'apply') throw new TypeError('force is only for patches of type "apply".');
  if (patch.type === 'json') {
    if (!Array.isArray(patch.body))
      throw new TypeError('The body of a "json" patch must be an array of operations.');
    return { contentType, body: encodeJsonPatch(patch.body, type) };
  }
  if (!isRecord(patch.body)) throw new TypeError(`The body of a "${patch.type}" patch must be an object.`);
  if (patch.type !== 'apply') return { contentType, body: withoutMark(encodeObject(patch.body, type)) };
  if (!fieldManager)
    throw new TypeError('An "apply" patch needs a fieldManager: pass the name of your controller.');
  const body = objectBody(expected, patch.body, type);
  refuseTrimmed(body);
  body.metadata['name'] ??= key.name;
  delete body.metadata['managedFields'];
  return { contentType, body };
}

export function deleteOptionsBody(options: DeleteOptions): JsonRecord {
  const { dryRun, preconditions, propagationPolicy, gracePeriodSeconds } = options;
  if (gracePeriodSeconds !== undefined && !Number.isSafeInteger(gracePeriodSeconds)) {
    throw new RangeError(`gracePeriodSeconds must be an integer, but is ${quote(gracePeriodSeconds)}.`);
  }
  return {
    apiVersion: 'v1',
    kind: 'DeleteOptions',
    // It goes here and not in the query, which the server ignores once there is a body.
    dryRun: dryRun ? ['All'] : undefined,
    preconditions: preconditions && {
      uid: preconditions.uid,
      resourceVersion: preconditions.resourceVersion,
    },
    propagationPolicy,
    // The server reads a negative period as one second, not as "the default".
    gracePeriodSeconds:
      gracePeriodSeconds !== undefined && gracePeriodSeconds >= 0 ? gracePeriodSeconds : undefined,
  };
}
