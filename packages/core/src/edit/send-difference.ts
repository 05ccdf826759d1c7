import type { KubeClient, WriteOptions } from '../client/kube-client.ts';
import { type JsonPatchOperation, toWire } from '../codec/encode.ts';
import { KubeError } from '../errors/kube-error.ts';
import { isInvalid } from '../errors/predicates.ts';
import { isRecord, type JsonRecord } from '../objects/json.ts';
import { describeObject, keyOf, type KubeObject } from '../objects/kube-object.ts';
import { isBuiltIn, type Resource } from '../objects/resource.ts';
import { guardedPatch } from './guarded-write.ts';
import { mergeDiff } from './merge-diff.ts';

type Client = Pick<KubeClient, 'get' | 'patch'>;

/** Sends what an edit changed, guarded by the version of `current`. */
export function sendDifference<T extends KubeObject>(
  client: Client,
  resource: Resource<T>,
  current: T,
  edited: T,
  options: WriteOptions,
): Promise<T> {
  const [before, after] = [toWire(resource, current), toWire(resource, edited)];
  const changes = mergeDiff(before, after);
  // A merge patch cannot store a null, and only a custom resource can hold one.
  const operations = isBuiltIn(resource.apiVersion) ? [] : [...operationsFor(changes, before, after, '')];
  return operations.some(({ value }) => holds(value, (part) => part === null))
    ? sendJsonPatch(client, resource, current, operations, options)
    : client.patch(resource, keyOf(current), guardedPatch(current, changes), options);
}

/** True if the patch would replace a list or a map whole, and so erase whatever `current` lacks of it. */
export function overwritesParts(resource: Resource, current: KubeObject, edited: KubeObject): boolean {
  const [before, after] = [toWire(resource, current), toWire(resource, edited)];
  const operations = [...operationsFor(mergeDiff(before, after), before, after, '')];
  return operations.some(({ value }) => holds(value, (part) => part === null || Array.isArray(part)));
}

/** Sends a JSON Patch that fails with a conflict unless the server still holds exactly `current`. */
export async function sendJsonPatch<T extends KubeObject>(
  client: Client,
  resource: Resource<T>,
  current: T,
  operations: readonly JsonPatchOperation[],
  options: WriteOptions,
): Promise<T> {
  const [key, version] = [keyOf(current), current.metadata?.resourceVersion];
  // A stale version is a proper 409, while a failed `test` is a 422 like any other.
  const body = [...operations, { op: 'replace', path: '/metadata/resourceVersion', value: version }];
  try {
    return await client.patch(resource, key, { type: 'json', body }, options);
  } catch (error) {
    // The server applies a patch before it compares versions, so a path that someone just removed is a 422.
    const live = isInvalid(error) ? await client.get(resource, key, { signal: options.signal }) : current;
    if (live.metadata?.resourceVersion === version) throw error;
    const message = `${describeObject(resource, key)} changed while it was being patched.`;
    throw new KubeError({ code: 409, message });
  }
}

/** Spells the merge patch from `before` to `after` as a JSON Patch. */
function* operationsFor(
  changes: JsonRecord,
  before: JsonRecord,
  after: JsonRecord,
  pointer: string,
): Generator<JsonPatchOperation> {
  for (const [key, change] of Object.entries(changes)) {
    const path = `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    const [old, value] = [before, after].map((side) => (Object.hasOwn(side, key) ? side[key] : undefined));
    const isRemoval = value === undefined || (value === null && path.startsWith('/metadata/'));
    if (isRecord(old) && isRecord(value)) yield* operationsFor(change as JsonRecord, old, value, path);
    else if (!isRemoval) yield { op: 'add', path, value };
    else if (old !== undefined) yield { op: 'remove', path };
  }
}

function holds(value: unknown, matches: (part: unknown) => boolean): boolean {
  if (matches(value)) return true;
  return typeof value === 'object' && Object.values(value ?? {}).some((part) => holds(part, matches));
}
