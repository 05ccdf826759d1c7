import {
  asKubeError,
  keyOf,
  type KubeClient,
  type KubeObject,
  type PatchOptions,
  type Resource,
  toWire,
  type WriteOptions,
} from '@keelson/core';
import { guardedPatch } from '@keelson/core/toolkit';
import { withStringDataFolded } from '../string-data.ts';
import { converge, guardedBy, type IdempotentWriteOptions, toDesired, type WriteResult } from './converge.ts';
import { migratedManagedFields } from './migrate-fields.ts';
import type { PartialObject } from './partial-object.ts';
import { withPlaceholdersFilled } from './replacement.ts';

/** Options of `apply`. */
export interface ApplyOptions extends IdempotentWriteOptions {
  /** The name of your controller. The server tracks which fields it owns. */
  fieldManager: string;
  /** Takes over fields that another manager owns, instead of failing with a 409 that names them. */
  force?: boolean | undefined;
}

// The server ignores a version when apply creates, and no stored object has this one. So if someone else creates
// the object first, the answer is a conflict, and only one caller is told "created".
const ONLY_IF_ABSENT = '1';

/**
 * Server-side apply that reports whether the object changed. Fields that this manager wrote before, and now leaves out, are removed.
 * For an object that belongs to a custom resource, use `childrenOf`, which also checks who owns it.
 *
 * @example
 * await apply(client, Deployments, { metadata: key, spec: { replicas: 3 } }, { fieldManager: 'my-scaler' });
 */
export async function apply<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  object: NoInfer<T | PartialObject<T>>,
  options: ApplyOptions,
): Promise<WriteResult<T>> {
  if (!options?.fieldManager)
    throw new TypeError('apply needs { fieldManager }: pass the name of your controller.');
  return applyChecked(client, resource, toDesired(resource, object), options);
}

/** `check` sees the version that the write is guarded by, so what it accepts still holds at the write. */
export function applyChecked<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  desired: T,
  options: ApplyOptions,
  check?: (live: T, signal: AbortSignal) => Promise<void>,
): Promise<WriteResult<T>> {
  if (resource.metadataOnly) {
    throw new TypeError(
      `An apply must read the whole ${resource.kind}. Pass its resource without metadataOf.`,
    );
  }
  const { fieldManager, force } = options;
  const key = keyOf(desired);
  // The server tracks `stringData` apart from the `data` that it fills, and so would never remove a key.
  const wanted = withStringDataFolded(resource, toWire(resource, desired));
  const send = (body: object, call: PatchOptions): Promise<T> =>
    client.patch(resource, key, { type: 'apply', body }, { force, ...call });

  async function update(live: T, call: WriteOptions): Promise<T> {
    const current = toWire(resource, live);
    const managedFields = migratedManagedFields(resource, current, wanted, fieldManager);
    const migrated = managedFields
      ? await client.patch(resource, key, guardedPatch(live, { metadata: { managedFields } }), call)
      : live;
    const body = guardedBy<KubeObject>(migrated, withPlaceholdersFilled(resource, current, wanted));
    try {
      return await send(body, call);
    } catch (error) {
      if (!isConflictWithItself(error, fieldManager)) throw error;
      return send(body, { ...call, force: true });
    }
  }

  const create = (call: WriteOptions): Promise<T> =>
    send(guardedBy<KubeObject>({ metadata: { resourceVersion: ONLY_IF_ABSENT } }, wanted), call);
  const steps = { create, check, update: (live: T) => (call: WriteOptions) => update(live, call) };
  return converge(client, resource, desired, steps, options);
}

/** The server counts a manager's updates and its applies as two managers. */
function isConflictWithItself(error: unknown, fieldManager: string): boolean {
  const causes = asKubeError(error)?.causes ?? [];
  const prefix = `conflict with ${JSON.stringify(fieldManager)} using `;
  return causes.length > 0 && causes.every(({ message }) => message?.startsWith(prefix));
}
