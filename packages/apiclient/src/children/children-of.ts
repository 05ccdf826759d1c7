import {
  AlreadyOwnedError,
  type ControllerReferenceOptions,
  isControlledBy,
  recheckDeletionTimestamp,
  setControllerReference,
} from '@keelson/controller-ref';
import {
  formatKey,
  getControllerOf,
  getIfExists,
  groupOf,
  keyOf,
  type KubeClient,
  type KubeObject,
  type ObjectKey,
  type Reader,
  type Resource,
  type SelectorInput,
  toWire,
} from '@keelson/core';
import { describeObject, guardedWrite, isRecord, quote, unlessNotFound } from '@keelson/core/toolkit';
import { applyChecked } from '../writes/apply.ts';
import { type IdempotentWriteOptions, persisting, toDesired, type WriteResult } from '../writes/converge.ts';
import type { PartialObject } from '../writes/partial-object.ts';
import { AppliedChildren } from './applied-children.ts';
import { NotOwnedError } from './not-owned-error.ts';

/** The part of a client that `childrenOf` uses. */
export type ChildrenClient = Pick<KubeClient, 'get' | 'list' | 'patch' | 'delete'>;

/** Options of `childrenOf`. `timeoutMs` bounds each write. */
export interface ChildrenOptions extends IdempotentWriteOptions, ControllerReferenceOptions {
  /** The name of your controller. */
  fieldManager: string;
  /** A cache, such as `manager.cache`. Pass the same one each time: a pass that changes nothing then sends no request. */
  reader?: Reader | undefined;
  /** Takes over an object that has a child's name and no controller: always, or if the function says so. Default false. */
  adopt?: boolean | ((object: KubeObject) => boolean | Promise<boolean>) | undefined;
}

/** Options of `prune`. */
export interface PruneOptions {
  /** Looks only at objects with these labels, which saves work in a large namespace. */
  labelSelector?: SelectorInput | undefined;
}

/** The children of one owner, for one pass of a reconciler. */
export interface Children {
  /**
   * Server-side applies a child, with the owner as its controller and, by default, in the owner's namespace.
   * Rejects with an `AlreadyOwnedError` for another controller's object, and a `NotOwnedError` for nobody's.
   */
  apply<T extends KubeObject>(
    resource: Resource<T>,
    desired: NoInfer<T | PartialObject<T>>,
  ): Promise<WriteResult<T>>;
  /**
   * Deletes the objects of these kinds that the owner controls and this pass did not apply, and resolves to them.
   * It waits for applies that are under way. If any apply of this pass has failed, it deletes nothing.
   */
  prune(resources: readonly Resource[], options?: PruneOptions): Promise<KubeObject[]>;
}

// What is remembered about a cache's objects lives as long as that cache, and nothing else can see it.
const appliedByReader = new WeakMap<Reader, AppliedChildren>();

/**
 * Starts one pass over the children of `owner`: apply each child that should exist, then prune the rest.
 * Every write is guarded by the version whose owner was checked, so no race lets it touch another's object.
 *
 * @example
 * const children = childrenOf(client, Websites, website, { fieldManager: 'websites', reader: manager.cache });
 * await children.apply(Deployments, deploymentFor(website));
 * if (website.spec.backup) await children.apply(CronJobs, backupFor(website));
 * await children.prune([Deployments, CronJobs]);
 */
export function childrenOf<Owner extends KubeObject>(
  client: ChildrenClient,
  ownerResource: Resource<Owner>,
  owner: NoInfer<Owner>,
  options: ChildrenOptions,
): Children {
  checkArguments(ownerResource, owner, options);
  const { fieldManager, reader, adopt = false, signal } = options;
  const ownerKey = keyOf(owner);
  const namespace = ownerResource.namespaced ? ownerKey.namespace : undefined;
  const applied = (reader && appliedByReader.get(reader)) ?? new AppliedChildren();
  if (reader) appliedByReader.set(reader, applied);
  const wanted = new Set<string>();
  const pending = new Set<Promise<unknown>>();
  let hasFailed = false;

  async function checkOwner(resource: Resource, live: KubeObject, callSignal: AbortSignal): Promise<void> {
    if (isControlledBy(live, owner)) return;
    const controller = getControllerOf(live);
    if (controller) throw new AlreadyOwnedError(live, controller);
    if (!(typeof adopt === 'function' ? await adopt(live) : adopt)) {
      throw new NotOwnedError(
        `${describeObject(resource, keyOf(live))} exists and does not belong to ` +
          `${describeObject(ownerResource, ownerKey)}. Delete it, name the child differently, or pass { adopt }.`,
      );
    }
    // The garbage collector would delete an object that is adopted for an owner that is gone.
    await recheckDeletionTimestamp(() => client.get(ownerResource, ownerKey, { signal: callSignal }))(owner);
  }

  async function applyChild<T extends KubeObject>(
    resource: Resource<T>,
    given: object,
  ): Promise<WriteResult<T>> {
    signal?.throwIfAborted();
    const desired = toDesired(resource, given);
    if (resource.namespaced && namespace && desired.metadata) desired.metadata.namespace ||= namespace;
    if (namespace && !resource.namespaced) {
      throw new TypeError(
        `${describeObject(ownerResource, ownerKey)} cannot own ${describeObject(resource, keyOf(desired))}: ` +
          'a cluster-scoped object cannot have a namespaced owner. Write it with apply, and delete it in a finalizer.',
      );
    }
    desired.kind = resource.kind;
    setControllerReference(owner, desired, ownerResource, options);
    const id = idOf(resource, keyOf(desired));
    wanted.add(id);
    const manifest = toWire(resource, desired);
    if (reader && applied.has(id)) {
      const cached = await getIfExists(reader, resource, keyOf(desired), { signal });
      if (
        cached &&
        isLiveChild(cached) &&
        applied.isUpToDate(id, fieldManager, manifest, toWire(resource, cached))
      )
        return { outcome: 'unchanged', object: cached };
      // A write that fails may still have been stored.
      applied.forget(id);
    }
    // The object is known to be ours, so whoever else has changed one of our fields has caused drift.
    const result = await applyChecked(
      client,
      resource,
      desired,
      { ...options, force: true },
      (live, callSignal) => checkOwner(resource, live, callSignal),
    );
    if (reader) applied.remember(id, fieldManager, manifest, toWire(resource, result.object));
    return result;
  }

  function isLiveChild(object: KubeObject): boolean {
    return isControlledBy(object, owner) && !object.metadata?.deletionTimestamp;
  }

  function isUnwanted(resource: Resource, object: KubeObject): boolean {
    return isLiveChild(object) && !wanted.has(idOf(resource, keyOf(object)));
  }

  /** The version is a precondition too, since an object that was released keeps its UID. */
  async function remove(resource: Resource, child: KubeObject): Promise<boolean> {
    const key = keyOf(child);
    const result = await unlessNotFound(
      guardedWrite(
        client,
        resource,
        child,
        (current) => {
          if (!isUnwanted(resource, current)) return undefined;
          const preconditions = {
            uid: current.metadata?.uid,
            resourceVersion: current.metadata?.resourceVersion,
          };
          return async (call) => {
            // By default a Job would leave its pods behind.
            await client.delete(resource, key, { ...call, preconditions, propagationPolicy: 'Background' });
            return current;
          };
        },
        persisting(`deleting ${describeObject(resource, key)}`, options),
      ),
    );
    applied.forget(idOf(resource, key));
    return result?.changed ?? false;
  }

  async function haveAllSucceeded(): Promise<boolean> {
    while (pending.size > 0) await Promise.allSettled(pending);
    return !hasFailed;
  }

  return {
    async apply(resource, desired) {
      const result = applyChild(resource, desired);
      pending.add(result);
      try {
        return await result;
      } catch (error) {
        hasFailed = true;
        throw error;
      } finally {
        pending.delete(result);
      }
    },

    async prune(resources, { labelSelector } = {}) {
      if (!Array.isArray(resources as unknown) || !resources.every((resource) => resource?.plural)) {
        throw new TypeError('prune needs an array of resources, such as [Deployments, Services].');
      }
      const pruned: KubeObject[] = [];
      for (const resource of resources) {
        signal?.throwIfAborted();
        if (!(await haveAllSucceeded())) break;
        // A namespaced owner can control nothing outside its namespace.
        if (namespace && !resource.namespaced) continue;
        // A manager's cache has an index for `ownerUid`. Other readers ignore it.
        const selection = { namespace, labelSelector, signal, ownerUid: owner.metadata?.uid };
        const { items } = await (reader ?? client).list(resource, selection);
        for (const child of items.filter((item) => isUnwanted(resource, item))) {
          if ((await haveAllSucceeded()) && (await remove(resource, child))) pruned.push(child);
        }
      }
      return pruned;
    },
  };
}

/** The same for every API version of a kind. */
function idOf({ apiVersion, kind }: Resource, key: ObjectKey): string {
  return `${groupOf(apiVersion)}/${kind}/${formatKey(key)}`;
}

function checkArguments(ownerResource: Resource, owner: KubeObject, options: ChildrenOptions): void {
  if (!ownerResource?.plural || !isRecord(owner as unknown)) {
    throw new TypeError(
      "childrenOf needs the owner's resource and then the owner, as in (client, Websites, website).",
    );
  }
  const { name, uid, namespace } = owner.metadata ?? {};
  if (!name || !uid || (ownerResource.namespaced && !namespace)) {
    throw new TypeError(
      'The owner lacks its name, namespace or UID. Pass it as you read it from the cluster.',
    );
  }
  if (!options?.fieldManager) {
    throw new TypeError('childrenOf needs { fieldManager }: pass the name of your controller.');
  }
  const { reader, adopt = false } = options;
  if (reader !== undefined && (typeof reader?.get !== 'function' || typeof reader.list !== 'function')) {
    throw new TypeError('reader needs get and list. Pass manager.cache, or leave it out.');
  }
  if (typeof adopt !== 'boolean' && typeof adopt !== 'function') {
    throw new TypeError(`adopt must be a boolean or a function, but is ${quote(adopt)}.`);
  }
}
