import { fromWire, type KubeClient, type KubeObject, type Resource, toWire } from '@keelson/core';
import { converge, type IdempotentWriteOptions, type Revise, type WriteResult } from './converge.ts';
import { checkMutator, type Mutator, runMutator } from './mutator.ts';
import { replacementFor } from './replacement.ts';

/** The part of a client that the `createOr...` functions use. */
export type WriteClient = Pick<KubeClient, 'get' | 'create' | 'update'>;

/**
 * Creates the object, or replaces its content under the version that was read. It keeps what the object does not
 * mention and others own, such as finalizers, other labels, `status` and a workload's `replicas`.
 */
export function createOrUpdate<T extends KubeObject>(
  client: WriteClient,
  resource: Resource<T>,
  object: NoInfer<T>,
  options: IdempotentWriteOptions = {},
): Promise<WriteResult<T>> {
  const revise: Revise<T> = (live, desired) =>
    fromWire(resource, replacementFor(resource, toWire(resource, live), toWire(resource, desired)));
  return createOrRevise(client, resource, object, revise, options);
}

/**
 * Creates the object as given or, if it exists, stores what `mutator` makes of the latest version. On a conflict it
 * reads and mutates again, so concurrent callers lose nothing. A mutator that changes nothing causes no write.
 */
export async function createOrMutate<T extends KubeObject>(
  client: WriteClient,
  resource: Resource<T>,
  object: NoInfer<T>,
  mutator: Mutator<NoInfer<T>>,
  options: IdempotentWriteOptions = {},
): Promise<WriteResult<T>> {
  checkMutator('mutator', mutator);
  const revise: Revise<T> = (live, _desired, signal) => runMutator(resource, live, mutator, signal);
  return createOrRevise(client, resource, object, revise, options);
}

/** Creates the object unless it exists. It reads first, so an existing object needs no right to create. */
export function createOrRetain<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'create'>,
  resource: Resource<T>,
  object: NoInfer<T>,
  options: IdempotentWriteOptions = {},
): Promise<WriteResult<T>> {
  return converge(
    client,
    resource,
    object,
    { create: (desired, call) => client.create(resource, desired, call) },
    options,
  );
}

function createOrRevise<T extends KubeObject>(
  client: WriteClient,
  resource: Resource<T>,
  object: T,
  revise: Revise<T>,
  options: IdempotentWriteOptions,
): Promise<WriteResult<T>> {
  return converge(
    client,
    resource,
    object,
    {
      create: (desired, call) => client.create(resource, desired, call),
      existing: { revise, update: (revised, call) => client.update(resource, revised, call) },
    },
    options,
  );
}
