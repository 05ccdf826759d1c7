import {
  fromWire,
  type KubeClient,
  type KubeObject,
  type ObjectInput,
  type Mutator,
  type Resource,
  toWire,
  type WriteOptions,
} from '@keelson/core';
import { checkClient, checkMutator, keepingStatusEdit, runMutator } from '@keelson/core/toolkit';
import { checkFlag } from '../check-flag.ts';
import { withoutClashes } from '../fields/clashes.ts';
import type { Wire } from '../wire.ts';
import { converge, guardedBy, type IdempotentWriteOptions, type WriteResult } from './converge.ts';
import { type DataLossOptions, guardCrd } from './crd-guard.ts';
import { toDesired, toManifest } from './desired.ts';
import { defaultManagerOf, managerFor } from './managers.ts';
import { replacementFor } from './replacement.ts';

/** The part of a client that the `createOr...` functions use. */
export type WriteClient = Pick<KubeClient, 'get' | 'create' | 'update' | 'fieldManager'>;

/** Options of `createOrUpdate`. */
export interface CreateOrUpdateOptions extends IdempotentWriteOptions, DataLossOptions {
  /** Also removes what other managers own and the object omits. Default false. */
  replace?: boolean | undefined;
}

/**
 * Creates the object, or updates it under the version that was read. It sets what the object names, and removes
 * what an earlier call named and this one omits. What other managers own stays. A change to a CRD that would lose
 * stored data is an `UnsafeUpgradeError`.
 *
 * @example
 * const { outcome } = await createOrUpdate(client, ConfigMaps, { metadata: key, data: { mode: 'fast' } });
 */
export async function createOrUpdate<T extends KubeObject, Input extends object = never>(
  client: WriteClient,
  resource: Resource<T> & { readonly inputType?: Input },
  object: NoInfer<T | Input | ObjectInput<T | Input>>,
  options: CreateOrUpdateOptions = {},
): Promise<WriteResult<T>> {
  checkClient(client);
  checkFlag('replace', options.replace);
  const desired = toDesired(resource, object);
  const manifest = toManifest(resource, desired);
  const manager = options.fieldManager || managerFor(client, 'manifest');
  const formerly = options.fieldManager ? undefined : defaultManagerOf(client);

  async function update(live: T, call: WriteOptions): Promise<T> {
    const send = (revised: Wire): Promise<T> =>
      client.update(resource, guardedBy(live, fromWire(resource, revised)), call);
    const writer = { manager, formerly, replace: options.replace };
    const stored = toWire(resource, live);
    const { replacement, ...ownership } = replacementFor(resource, stored, manifest, writer);
    await guardCrd(
      client,
      resource,
      { live: stored, result: () => replacement },
      { ...options, signal: call.signal },
    );
    try {
      return await send(replacement);
    } catch (refusal) {
      const repaired = withoutClashes(resource, replacement, manifest, {
        ...ownership,
        refusal,
        force: true,
      });
      if (!repaired) throw refusal;
      return send(repaired);
    }
  }
  async function create(call: WriteOptions): Promise<T> {
    await guardCrd(client, resource, { result: () => manifest }, options);
    return client.create(resource, desired, call);
  }
  const steps = { create, update: (live: T) => (call: WriteOptions) => update(live, call) };
  return converge(client, resource, desired, steps, { ...options, fieldManager: manager });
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
  const desired = toDesired(resource, object);
  return converge(
    client,
    resource,
    desired,
    {
      create: (call) => client.create(resource, desired, call),
      async update(live, signal) {
        const edited = await runMutator(resource, live, mutator, signal);
        return (
          edited &&
          keepingStatusEdit(resource, live, edited, (call) =>
            client.update(resource, guardedBy(live, edited), call),
          )
        );
      },
    },
    options,
  );
}

/**
 * Creates the object unless it exists. It reads first, so an existing object needs no right to create.
 * `children.prune` never deletes what it has created.
 *
 * @example
 * const metadata = { namespace: 'shop', name: 'db' };
 * await createOrRetain(client, Secrets, { metadata, stringData: { password: randomUUID() } });
 */
export async function createOrRetain<T extends KubeObject, Input extends object = never>(
  client: Omit<WriteClient, 'update'>,
  resource: Resource<T> & { readonly inputType?: Input },
  object: NoInfer<T | Input | ObjectInput<T | Input>>,
  options: IdempotentWriteOptions = {},
): Promise<WriteResult<T>> {
  checkClient(client);
  const desired = toDesired(resource, object);
  // Even a given name gets the suffix, by which `prune` and `createOrUpdate` know to leave what this call wrote.
  const fieldManager = managerFor({ fieldManager: options.fieldManager || client.fieldManager }, 'retained');
  const create = (call: WriteOptions): Promise<T> => client.create(resource, desired, call);
  return converge(client, resource, desired, { create }, { ...options, fieldManager });
}
