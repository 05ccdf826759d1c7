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
import { guardedPatch, sendJsonPatch, writeResult } from '@keelson/core/toolkit';
import jsonPatch from 'fast-json-patch';
import { withoutClashes } from '../fields/clashes.ts';
import { entriesOf, isBy, ownershipOf } from '../fields/managed-fields.ts';
import { mergeManifest } from '../fields/merge-manifest.ts';
import type { Wire } from '../wire.ts';
import { correctedManagedFields } from './applied-fields.ts';
import {
  converge,
  guardedBy,
  type IdempotentWriteOptions,
  type Steps,
  type WriteResult,
} from './converge.ts';
import { type DataLossOptions, guardCrd } from './crd-guard.ts';
import { toDesired, toManifest } from './desired.ts';
import { withPlaceholdersFilled } from './keep.ts';
import { namesOf } from './managers.ts';
import type { PartialObject } from './partial-object.ts';

/** Options of `apply`. */
export interface ApplyOptions extends IdempotentWriteOptions, DataLossOptions {
  /** The name of your controller. The server tracks which fields it owns. */
  fieldManager: string;
  /** Takes over fields that another manager owns, instead of failing with a 409 that names them. */
  force?: boolean | undefined;
}

// The server ignores a version when apply creates, and no stored object has this one. So if someone else creates
// the object first, the answer is a conflict, and only one caller is told "created".
const ONLY_IF_ABSENT = '1';

/**
 * Server-side apply that reports whether the object changed. Fields that this manager applied before, and now omits, are removed.
 * A change to a CRD that would lose stored data is an `UnsafeUpgradeError`.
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

/** What `childrenOf` adds to an apply. Each hook sees the version that the write is guarded by. */
interface Hooks<T> extends Pick<Steps<T>, 'check' | 'shouldRetry'> {
  checkCreate?: () => void;
  /** What to apply to this object in place of `desired`. */
  adapt?: (live: T, signal: AbortSignal) => Promise<T>;
}

export async function applyChecked<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  desired: T,
  options: ApplyOptions,
  { checkCreate, adapt, ...hooks }: Hooks<T> = {},
): Promise<WriteResult<T>> {
  if (resource.metadataOnly) {
    throw new TypeError(
      `An apply must read the whole ${resource.kind}. Pass its resource without metadataOf.`,
    );
  }
  const { fieldManager, force } = options;
  const key = keyOf(desired);
  let wasRepaired = false;
  const send = (base: KubeObject, manifest: Wire, call: PatchOptions): Promise<T> =>
    client.patch(resource, key, { type: 'apply', body: guardedBy(base, manifest) }, { force, ...call });

  async function sendOver(live: T, manifest: Wire, call: WriteOptions): Promise<T> {
    try {
      return await send(live, manifest, call);
    } catch (error) {
      if (!isConflictWithItself(error, fieldManager)) throw error;
      return send(live, manifest, { ...call, force: true });
    }
  }

  async function update(read: T, wanted: T, call: WriteOptions): Promise<T> {
    const current = toWire(resource, read);
    const manifest = withPlaceholdersFilled(resource, current, toManifest(resource, wanted));
    await guardApply(client, resource, current, manifest, { ...options, signal: call.signal });
    const managedFields = correctedManagedFields(resource, current, manifest, fieldManager);
    const live = managedFields
      ? await client.patch(resource, key, guardedPatch(read, { metadata: { managedFields } }), call)
      : read;
    try {
      return await sendOver(live, manifest, call);
    } catch (refusal) {
      // An apply cannot remove what it does not own, so one patch does that and sets the manifest's values.
      const stored = toWire(resource, live);
      const repaired = repairOf(resource, stored, manifest, { ...options, refusal });
      if (!repaired) throw refusal;
      const patched = await sendJsonPatch(client, resource, live, jsonPatch.compare(stored, repaired), call);
      wasRepaired = true;
      return sendOver(patched, manifest, call);
    }
  }

  const steps: Steps<T> = {
    ...hooks,
    async create(call) {
      checkCreate?.();
      const manifest = toManifest(resource, desired);
      await guardApply(client, resource, undefined, manifest, options);
      return send({ metadata: { resourceVersion: ONLY_IF_ABSENT } }, manifest, call);
    },
    async update(live, signal) {
      const wanted = (await adapt?.(live, signal)) ?? desired;
      return (call) => update(live, wanted, call);
    },
  };
  const result = await converge(client, resource, desired, steps, options);
  return wasRepaired && !result.changed ? { ...result, ...writeResult('updated', result.object) } : result;
}

/** Judges a CRD by what the apply would store, since a conversion that another manager wrote stays. */
export function guardApply(
  client: Pick<KubeClient, 'get'>,
  resource: Resource,
  live: Wire | undefined,
  manifest: Wire,
  options: ApplyOptions,
): Promise<void> {
  const result = (): Wire => (live ? afterApply(resource, live, manifest, options.fieldManager) : manifest);
  return guardCrd(client, resource, { live, result }, options);
}

function afterApply(resource: Resource, stored: Wire, manifest: Wire, manager: string): Wire {
  const applied = ownershipOf(entriesOf(stored), (entry) => isBy(entry, { manager, operation: 'Apply' }));
  return mergeManifest(resource, stored, manifest, { ...applied, dropsUnowned: true });
}

function repairOf(
  resource: Resource,
  stored: Wire,
  manifest: Wire,
  { fieldManager, force, refusal }: ApplyOptions & { refusal: unknown },
): Wire | undefined {
  const merged = afterApply(resource, stored, manifest, fieldManager);
  const written = ownershipOf(entriesOf(stored), (entry) =>
    namesOf(fieldManager).includes(String(entry['manager'])),
  );
  return withoutClashes(resource, merged, manifest, { ...written, refusal, force });
}

/** The server counts a manager's updates and its applies as two managers. */
function isConflictWithItself(error: unknown, fieldManager: string): boolean {
  const causes = asKubeError(error)?.causes ?? [];
  const prefixes = namesOf(fieldManager).map((name) => `conflict with ${JSON.stringify(name)} using `);
  return causes.length > 0 && causes.every(({ message }) => prefixes.some((one) => message?.startsWith(one)));
}
