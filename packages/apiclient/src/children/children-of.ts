import {
  keyOf,
  type KubeObject,
  type ObjectInput,
  type Reader,
  type Resource,
  type Stored,
} from '@keelson/core';
import { checkClient, isRecord, messageOf, quote, refuseDryRun } from '@keelson/core/toolkit';
import type { WriteResult } from '../writes/converge.ts';
import type { PartialObject } from '../writes/partial-object.ts';
import { AppliedChildren } from './applied-children.ts';
import { applyChild, type ChildOptions } from './apply-child.ts';
import type { ChildrenClient, ChildrenOptions, Pass } from './pass.ts';
import { prune, type PruneOptions } from './prune.ts';

/** The children of one owner, for one pass of a reconciler. */
export interface Children {
  /**
   * Server-side applies a child, with the owner as its controller and, by default, in the owner's namespace.
   * Rejects with an `AlreadyOwnedError` for another controller's object, a `NotOwnedError` for nobody's, and a
   * `TerminatingError` for one that is being deleted.
   */
  apply<T extends KubeObject, Namespaced extends boolean = boolean>(
    resource: Resource<T> & { readonly namespaced: Namespaced },
    desired: NoInfer<T | PartialObject<T>>,
    options?: ChildOptions,
  ): Promise<WriteResult<Stored<T, Namespaced>>>;
  /**
   * Deletes the owner's children of these kinds that `fieldManager` has applied, but not in this pass, and resolves
   * to them. It leaves what `createOrRetain` made. It waits for applies that are under way.
   * If one has failed, it rejects with that failure as the cause.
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
  given: NoInfer<Owner | ObjectInput<Owner>>,
  options: ChildrenOptions,
): Children {
  // Of its times, only whether there is one matters.
  const owner = given as KubeObject;
  checkClient(client);
  checkArguments(ownerResource, owner, options);
  const { reader } = options;
  const applied = (reader && appliedByReader.get(reader)) ?? new AppliedChildren();
  if (reader) appliedByReader.set(reader, applied);
  const namespace = ownerResource.namespaced ? keyOf(owner).namespace : undefined;
  const pass: Pass = { client, ownerResource, owner, namespace, options, applied, wanted: new Set() };
  const pending = new Set<Promise<unknown>>();
  let failure: { cause: unknown } | undefined;

  async function checkApplies(): Promise<void> {
    while (pending.size > 0) await Promise.allSettled(pending);
    if (!failure) return;
    throw new Error(
      `Cannot prune, since an old child may still stand in for one that was not applied: ${messageOf(failure.cause)}`,
      failure,
    );
  }

  return {
    async apply<T extends KubeObject, Namespaced extends boolean>(
      resource: Resource<T>,
      desired: unknown,
      childOptions?: ChildOptions,
    ) {
      const result = applyChild(pass, resource, desired, childOptions);
      pending.add(result);
      try {
        return (await result) as WriteResult<Stored<T, Namespaced>>;
      } catch (error) {
        failure ??= { cause: error };
        throw error;
      } finally {
        pending.delete(result);
      }
    },

    async prune(resources, pruneOptions = {}) {
      refuseDryRun(pruneOptions);
      return prune(pass, resources, pruneOptions, checkApplies);
    },
  };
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
  refuseDryRun(options);
  const { reader, adopt = false } = options;
  if (reader !== undefined && (typeof reader?.get !== 'function' || typeof reader.list !== 'function')) {
    throw new TypeError('reader needs get and list. Pass manager.cache, or leave it out.');
  }
  if (typeof adopt !== 'boolean' && typeof adopt !== 'function') {
    throw new TypeError(`adopt must be a boolean or a function, but is ${quote(adopt)}.`);
  }
}
