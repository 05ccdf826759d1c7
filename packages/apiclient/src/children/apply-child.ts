import {
  AlreadyOwnedError,
  isControlledBy,
  recheckDeletionTimestamp,
  setControllerReference,
} from '@keelson/controller-ref';
import {
  getControllerOf,
  getIfExists,
  isAlreadyExists,
  isInvalid,
  keyOf,
  type KubeObject,
  type Resource,
  toWire,
} from '@keelson/core';
import { describeObject, refuseDryRun, unlessNotFound, writeResult } from '@keelson/core/toolkit';
import { checkFlag } from '../check-flag.ts';
import { applyChecked } from '../writes/apply.ts';
import type { WriteResult } from '../writes/converge.ts';
import { toDesired } from '../writes/desired.ts';
import { stillTerminating, TerminatingError } from '../writes/terminating-error.ts';
import { NotOwnedError } from './not-owned-error.ts';
import { deleteChild, idOf, isLiveChild, isOwnerAwaiting, type Pass, retryRule } from './pass.ts';

/** Options of `children.apply`. */
export interface ChildOptions {
  /** Deletes the child and creates it again if the server refuses the change, but would accept it as a new object. */
  recreate?: boolean | undefined;
}

export async function applyChild<T extends KubeObject>(
  pass: Pass,
  resource: Resource<T>,
  given: unknown,
  childOptions: ChildOptions = {},
): Promise<WriteResult<T>> {
  const { options, applied } = pass;
  const { fieldManager, reader, signal } = options;
  signal?.throwIfAborted();
  refuseDryRun(childOptions);
  const { recreate } = childOptions;
  checkFlag('recreate', recreate);
  const desired = asChild(pass, resource, given);
  const id = idOf(resource, keyOf(desired));
  pass.wanted.add(id);
  const manifest = toWire(resource, desired);
  if (reader && applied.has(id)) {
    const cached = await getIfExists(reader, resource, keyOf(desired), { signal });
    if (
      cached &&
      isLiveChild(pass, cached) &&
      applied.isUpToDate(id, fieldManager, manifest, toWire(resource, cached))
    )
      return writeResult('unchanged', cached);
    // A write that fails may still have been stored.
    applied.forget(id);
  }

  let refused: T | undefined;
  // The object is known to be ours, so whoever else has changed one of our fields has caused drift.
  const write = (): Promise<WriteResult<T>> =>
    applyChecked(
      pass.client,
      resource,
      desired,
      { ...options, force: true },
      {
        check: (live, callSignal) => checkChild(pass, resource, (refused = live), callSignal),
        checkCreate: () => checkOwnerStays(pass, resource, desired),
        adapt: (live, callSignal) => withLiveReference(pass, desired, live, callSignal),
        shouldRetry: retryRule(pass),
      },
    );
  const result = await write().catch(async (error: unknown) => {
    if (!recreate || !refused || !isInvalid(error)) throw error;
    await checkCreatable(pass, resource, desired);
    await deleteChild(pass, resource, refused, () => true);
    return write();
  });
  if (reader) applied.remember(id, fieldManager, manifest, toWire(resource, result.object));
  return result;
}

function asChild<T extends KubeObject>(pass: Pass, resource: Resource<T>, given: unknown): T {
  const { ownerResource, owner, namespace, options } = pass;
  const desired = toDesired(resource, given);
  if (resource.namespaced && namespace && desired.metadata) desired.metadata.namespace ||= namespace;
  if (namespace && !resource.namespaced) {
    throw new TypeError(
      `${describeOwner(pass)} cannot own ${describeObject(resource, keyOf(desired))}: ` +
        'a cluster-scoped object cannot have a namespaced owner. Write it with apply, and delete it in a finalizer.',
    );
  }
  desired.kind = resource.kind;
  setControllerReference(owner, desired, ownerResource, options);
  return desired;
}

async function checkChild(
  pass: Pass,
  resource: Resource,
  live: KubeObject,
  signal: AbortSignal,
): Promise<void> {
  const {
    client,
    ownerResource,
    owner,
    options: { adopt },
  } = pass;
  // Waiting here would hold a worker. The watch on the child brings the owner back.
  if (live.metadata?.deletionTimestamp) throw stillTerminating(resource, live);
  if (isControlledBy(live, owner)) return;
  const controller = getControllerOf(live);
  if (controller) throw new AlreadyOwnedError(live, controller);
  if (!(typeof adopt === 'function' ? await adopt(live) : adopt)) {
    throw new NotOwnedError(
      `${describeObject(resource, keyOf(live))} exists and does not belong to ${describeOwner(pass)}. ` +
        'Delete it, name the child differently, or pass { adopt }.',
    );
  }
  // The garbage collector would delete an object that is adopted for an owner that is gone.
  await recheckDeletionTimestamp(() => client.get(ownerResource, keyOf(owner), { signal }))(owner);
}

/** A child that comes back each time the garbage collector removes it would hold its owner for ever. */
function checkOwnerStays(pass: Pass, resource: Resource, desired: KubeObject): void {
  if (!isOwnerAwaiting(pass, 'foregroundDeletion') && !isOwnerAwaiting(pass, 'orphan')) return;
  throw new TerminatingError(
    `${describeObject(resource, keyOf(desired))} was not created, since ${describeOwner(pass)} is being deleted. ` +
      'Skip an owner that has a deletionTimestamp.',
  );
}

/** Changing a reference may need the right to delete the child, so it keeps its API version while that is served. */
async function withLiveReference<T extends KubeObject>(
  pass: Pass,
  desired: T,
  live: T,
  signal: AbortSignal,
): Promise<T> {
  const stored = getControllerOf(live);
  if (!stored || stored.apiVersion === pass.ownerResource.apiVersion) return desired;
  if (!(await unlessNotFound(pass.client.resourceFor(stored, { signal })))) return desired;
  const ownerReferences = desired.metadata?.ownerReferences?.map((reference) =>
    reference.uid === stored.uid ? { ...reference, apiVersion: stored.apiVersion } : reference,
  );
  return { ...desired, metadata: { ...desired.metadata, ownerReferences } };
}

/** The server finds the name taken only after validation and admission, so a child never goes for a bad manifest. */
async function checkCreatable<T extends KubeObject>(
  pass: Pass,
  resource: Resource<T>,
  desired: T,
): Promise<void> {
  const { signal, fieldManager, fieldValidation } = pass.options;
  checkOwnerStays(pass, resource, desired);
  try {
    await pass.client.create(resource, desired, { dryRun: true, signal, fieldManager, fieldValidation });
  } catch (error) {
    if (!isAlreadyExists(error)) throw error;
  }
}

function describeOwner({ ownerResource, owner }: Pass): string {
  return describeObject(ownerResource, keyOf(owner));
}
