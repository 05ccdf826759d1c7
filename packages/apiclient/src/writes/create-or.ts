import {
  fromWire,
  type KubeClient,
  type KubeObject,
  type ObjectInput,
  type Mutator,
  type Resource,
  toWire,
} from '@keelson/core';
import { checkMutator, runMutator } from '@keelson/core/toolkit';
import { converge, guardedBy, type IdempotentWriteOptions, toDesired, type WriteResult } from './converge.ts';
import { replacementFor } from './replacement.ts';

/** What to write over a live object; `undefined` for nothing. */
type Revise<T> = (live: T, desired: T, signal: AbortSignal) => T | undefined | Promise<T | undefined>;

/** The part of a client that the `createOr...` functions use. */
export type WriteClient = Pick<KubeClient, 'get' | 'create' | 'update'>;

/**
 * Creates the object, or replaces its content under the version that was read. It keeps what the object does not
 * mention and others own, such as finalizers, other labels, `status` and a workload's `replicas`.
 *
 * @example
 * const { outcome } = await createOrUpdate(client, ConfigMaps, { metadata: key, data: { mode: 'fast' } });
 */
export function createOrUpdate<T extends KubeObject, Input extends object = never>(
  client: WriteClient,
  resource: Resource<T> & { readonly inputType?: Input },
  object: NoInfer<T | Input | ObjectInput<T | Input>>,
  options: IdempotentWriteOptions = {},
): Promise<WriteResult<T>> {
  const revise: Revise<T> = (live, desired) =>
    fromWire(resource, replacementFor(resource, toWire(resource, live), toWire(resource, desired)));
  return createOrRevise(client, resource, object, revise, options);
}

/**
 * Creates the object as given or, if it exists, stores what `mutator` makes of the latest version. On a conflict it
 * reads and mutates again, so concurrent callers lose nothing. A mutator that changes nothing causes no write.
 *
 * @example
 * await createOrMutate(client, ConfigMaps, { metadata: key, data: { a: 'joined' } }, (live) => {
 *   live.data = { ...live.data, a: 'joined' };
 * });
 */
export async function createOrMutate<T extends KubeObject, Input extends object = never>(
  client: WriteClient,
  resource: Resource<T> & { readonly inputType?: Input },
  object: NoInfer<T | Input | ObjectInput<T | Input>>,
  mutator: Mutator<NoInfer<T>>,
  options: IdempotentWriteOptions = {},
): Promise<WriteResult<T>> {
  checkMutator('mutator', mutator);
  const revise: Revise<T> = (live, _desired, signal) => runMutator(resource, live, mutator, signal);
  return createOrRevise(client, resource, object, revise, options);
}

/**
 * Creates the object unless it exists. It reads first, so an existing object needs no right to create.
 *
 * @example
 * const metadata = { namespace: 'shop', name: 'db' };
 * await createOrRetain(client, Secrets, { metadata, stringData: { password: randomUUID() } });
 */
export async function createOrRetain<T extends KubeObject, Input extends object = never>(
  client: Pick<KubeClient, 'get' | 'create'>,
  resource: Resource<T> & { readonly inputType?: Input },
  object: NoInfer<T | Input | ObjectInput<T | Input>>,
  options: IdempotentWriteOptions = {},
): Promise<WriteResult<T>> {
  const desired = toDesired(resource, object);
  return converge(
    client,
    resource,
    desired,
    { create: (call) => client.create(resource, desired, call) },
    options,
  );
}

async function createOrRevise<T extends KubeObject>(
  client: WriteClient,
  resource: Resource<T>,
  object: unknown,
  revise: Revise<T>,
  options: IdempotentWriteOptions,
): Promise<WriteResult<T>> {
  const desired = toDesired(resource, object);
  return converge(
    client,
    resource,
    desired,
    {
      create: (call) => client.create(resource, desired, call),
      async update(live, signal) {
        const revised = await revise(live, desired, signal);
        return revised && ((call) => client.update(resource, guardedBy(live, revised), call));
      },
    },
    options,
  );
}
