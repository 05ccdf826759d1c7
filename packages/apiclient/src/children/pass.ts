import { type ControllerReferenceOptions, isControlledBy } from '@keelson/controller-ref';
import {
  formatKey,
  groupOf,
  isConflict,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type ObjectKey,
  type Reader,
  type Resource,
} from '@keelson/core';
import { describeObject, guardedWrite, unlessNotFound } from '@keelson/core/toolkit';
import { type IdempotentWriteOptions, persisting } from '../writes/converge.ts';
import type { DataLossOptions } from '../writes/crd-guard.ts';
import type { AppliedChildren } from './applied-children.ts';

const TRANSIENT_RETRIES = 3;

/** The part of a client that `childrenOf` uses. */
export type ChildrenClient = Pick<
  KubeClient,
  'get' | 'list' | 'create' | 'patch' | 'delete' | 'resourceFor' | 'fieldManager'
>;

/** Options of `childrenOf`. `timeoutMs` bounds each write. */
export interface ChildrenOptions extends IdempotentWriteOptions, ControllerReferenceOptions, DataLossOptions {
  /** The name of your controller. */
  fieldManager: string;
  /** A cache, such as `manager.cache`. Pass the same one each time: a pass that changes nothing then sends no request. */
  reader?: Reader | undefined;
  /** Takes over an object that has a child's name and no controller: always, or if the function says so. Default false. */
  adopt?: boolean | ((object: KubeObject) => boolean | Promise<boolean>) | undefined;
}

/** What the applies and prunes of one pass share. */
export interface Pass {
  client: ChildrenClient;
  ownerResource: Resource;
  owner: KubeObject;
  /** The owner's, if it has one. */
  namespace: string | undefined;
  options: ChildrenOptions;
  applied: AppliedChildren;
  /** The IDs of the children that this pass has applied. */
  wanted: Set<string>;
}

/** The same for every API version of a kind. */
export function idOf({ apiVersion, kind }: Resource, key: ObjectKey): string {
  return `${groupOf(apiVersion)}/${kind}/${formatKey(key)}`;
}

export function isLiveChild({ owner }: Pass, object: KubeObject): boolean {
  return isControlledBy(object, owner) && !object.metadata?.deletionTimestamp;
}

/** True if the owner is being deleted, and the garbage collector is to orphan or delete its children first. */
export function isOwnerAwaiting(
  { owner: { metadata } }: Pass,
  finalizer: 'orphan' | 'foregroundDeletion',
): boolean {
  return Boolean(metadata?.deletionTimestamp && metadata.finalizers?.includes(finalizer));
}

/** For one write. An outage, such as a webhook's, ends it soon, since the worker has other owners to serve. */
export function retryRule({ options: { timeoutMs, backoff } }: Pass): (error: unknown) => boolean {
  let left = timeoutMs === undefined && backoff?.attempts === undefined ? TRANSIENT_RETRIES : Infinity;
  return (error) => isConflict(error) || (isTransient(error) && left-- > 0);
}

/** Deletes a child if it is this owner's and `mayGo`. The version is a precondition, since a release keeps the UID. */
export async function deleteChild(
  pass: Pass,
  resource: Resource,
  child: KubeObject,
  mayGo: (current: KubeObject) => boolean,
): Promise<boolean> {
  const { client, options, applied } = pass;
  const key = keyOf(child);
  const result = await unlessNotFound(
    guardedWrite(
      client,
      resource,
      // A cache drops `managedFields`, so its copy does not say who wrote the object.
      child.metadata?.managedFields ? child : { ...key, uid: child.metadata?.uid },
      (current) => {
        if (!isLiveChild(pass, current) || !mayGo(current)) return undefined;
        const preconditions = {
          uid: current.metadata?.uid,
          resourceVersion: current.metadata?.resourceVersion,
        };
        return async (call) => {
          await client.delete(resource, key, { ...call, preconditions });
          return current;
        };
      },
      { ...persisting(`deleting ${describeObject(resource, key)}`, options), shouldRetry: retryRule(pass) },
    ),
  );
  if (result?.changed !== false) applied.forget(idOf(resource, key));
  return result?.changed ?? false;
}
