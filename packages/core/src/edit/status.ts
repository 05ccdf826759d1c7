import { getIfExists } from '../client/get-if-exists.ts';
import type { KubeClient } from '../client/kube-client.ts';
import { fromWire } from '../codec/decode.ts';
import { toWire } from '../codec/encode.ts';
import { isNotFound } from '../errors/predicates.ts';
import { quote } from '../errors/text.ts';
import { isSameJson } from '../objects/deep-json.ts';
import { describeObject, keyOf, type KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import type { Write } from './guarded-write.ts';
import { mergeDiff } from './merge-diff.ts';
import { type Mutator, runMutator } from './mutator.ts';

/** The write that a mutator of the status asks for, if any. `send` makes the request, since roles differ in its verb. */
export async function editStatus<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  current: T,
  {
    mutator,
    signal,
    send,
  }: { mutator: Mutator<T>; signal: AbortSignal; send: (edited: T) => Write<T> | undefined },
): Promise<Write<T> | undefined> {
  const edited = await runMutator(resource, current, mutator, signal);
  if (!edited) return undefined;
  const changes = mergeDiff(toWire(resource, fromWire(resource, current)), toWire(resource, edited));
  const outside = Object.keys(changes).find((field) => field !== 'status');
  if (outside) {
    throw new TypeError(
      `The mutator of ${describeObject(resource, keyOf(current))} changed ${quote(outside)}, which the status ` +
        'subresource does not store. Edit it in a call of its own.',
    );
  }
  const write = send(edited);
  return write && statusWrite(client, resource, current, write);
}

/** Wraps a write to the status subresource, whose 404 can also mean that the CRD has no such subresource. */
export function statusWrite<T extends KubeObject>(
  client: Pick<KubeClient, 'get'>,
  resource: Resource<T>,
  current: T,
  write: Write<T>,
): Write<T> {
  return async (call) => {
    try {
      return await write(call);
    } catch (error) {
      const identity = { ...keyOf(current), uid: current.metadata?.uid };
      if (!isNotFound(error) || !(await getIfExists(client, resource, identity, call))) throw error;
      throw new Error(
        `${resource.kind} has no status subresource. Add "subresources: { status: {} }" to its CRD.`,
        { cause: error },
      );
    }
  };
}

/** Wraps a write to the object itself, which drops an edit of the status if the kind has a subresource for it. */
export function keepingStatusEdit<T extends KubeObject>(
  resource: Resource<T>,
  current: T,
  edited: T,
  write: Write<T>,
): Write<T> {
  const statusOf = (object: T): unknown => toWire(resource, object)['status'] ?? {};
  return async (call) => {
    const stored = await write(call);
    const before = statusOf(current);
    if (!isSameJson(before, statusOf(edited)) && isSameJson(before, statusOf(stored))) {
      throw new TypeError(
        `The server ignored the change to the status of ${describeObject(resource, keyOf(current))}. ` +
          "Make it with editObject and { subresource: 'status' }.",
      );
    }
    return stored;
  };
}
