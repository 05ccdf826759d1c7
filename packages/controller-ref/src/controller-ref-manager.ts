import {
  type Abortable,
  type Backoff,
  keyOf,
  type KubeClient,
  type KubeObject,
  mapConcurrently,
  type Resource,
} from '@keelson/core';
import { checkClient } from '@keelson/core/toolkit';
import type { V1OwnerReference } from '@kubernetes/client-node';
import {
  BaseControllerRefManager,
  type BaseControllerRefManagerOptions,
} from './base-controller-ref-manager.ts';
import { recheckDeletionTimestamp, runCanAdopt } from './can-adopt.ts';
import { ClaimError } from './claim-error.ts';
import { decideClaim, isTerminating, type ObjectTest } from './claim-table.ts';
import { editOwners, type OwnersPlan } from './edit-owners.ts';
import {
  type ControllerReferenceOptions,
  checkOwnerKind,
  isControlledBy,
  ownersWithController,
  ownersWithout,
} from './owner-references.ts';

const DEFAULT_CONCURRENCY = 16;

/** The controller, its selector, and the client and kinds to use. */
export interface ControllerRefManagerOptions<T extends KubeObject>
  extends BaseControllerRefManagerOptions, ControllerReferenceOptions {
  /** A live client, not a cache. */
  client: Pick<KubeClient, 'get' | 'patch'>;
  /** The kind of the children. */
  resource: Resource<T>;
  /** The kind of the controller. */
  controllerResource: Resource;
  /** The retries after a conflict or a transient error. Default: 20 attempts. */
  backoff?: Backoff | undefined;
}

/** The options of `claim`. */
export interface ClaimOptions<T> extends Abortable {
  /** An object that one of these rejects is neither adopted nor returned. A child keeps its owner all the same. */
  filters?: readonly ObjectTest<T>[] | undefined;
  /** How many objects are written at once. Default 16. */
  concurrency?: number | undefined;
}

/**
 * Adopts and releases objects of one kind for one controller. Each write is guarded by UID and resourceVersion and
 * keeps the other owners. After a conflict the object is read and checked again, so two controllers never own one child.
 *
 * @example
 * const manager = new ControllerRefManager({
 *   client,
 *   resource: Pods,
 *   controller: replicaSet,
 *   controllerResource: ReplicaSets,
 *   selector: replicaSet.spec?.selector,
 * });
 * const pods = await manager.claim((await client.list(Pods, { namespace })).items);
 */
export class ControllerRefManager<T extends KubeObject = KubeObject> extends BaseControllerRefManager {
  readonly #options: ControllerRefManagerOptions<T>;

  /** Also throws a `TypeError` if `controllerResource` is not the controller's kind, or cannot own the children. */
  constructor(options: ControllerRefManagerOptions<T>) {
    super(options);
    checkClient(options.client);
    const { resource, controllerResource } = options;
    checkOwnerKind(options.controller, controllerResource);
    if (controllerResource.namespaced && !resource.namespaced) {
      throw new TypeError(
        `A ${controllerResource.kind} is namespaced, so it cannot own a cluster-scoped ${resource.kind}. Use a cluster-scoped owner.`,
      );
    }
    this.#options = { ...options };
  }

  /** After a given `canAdopt`, each call also reads the controller live, as `recheckDeletionTimestamp` does. */
  override async canAdopt({ signal }: Abortable = {}): Promise<void> {
    const { client, controller, controllerResource } = this.#options;
    await super.canAdopt({ signal });
    const check = recheckDeletionTimestamp(() =>
      client.get(controllerResource, keyOf(controller), { signal }),
    );
    await runCanAdopt(check, this.controller).finally(() => signal?.throwIfAborted());
  }

  /**
   * Adopts the matching orphans among `objects` and releases the children that no longer match. Resolves to the objects
   * that the controller now owns, in input order, with adopted ones as the server returned them. Sends no request if
   * there is nothing to do. If some objects fail, it still handles the rest, then rejects with a `ClaimError`.
   */
  async claim(
    objects: readonly T[],
    { filters = [], concurrency = DEFAULT_CONCURRENCY, signal }: ClaimOptions<T> = {},
  ): Promise<T[]> {
    const matches = (object: T): boolean => this.selector.matches(object.metadata?.labels);
    const isAccepted = async (object: T): Promise<boolean> => {
      for (const filter of filters) if (!(await filter(object))) return false;
      return true;
    };
    const planAdoption = this.#adoptionPlanner(signal);
    const plan: OwnersPlan<T> = async (object) => {
      const action = await decideClaim(this.controller, object, matches);
      if (action === 'adopt' && (await isAccepted(object))) return planAdoption(object);
      return action === 'release' ? ownersWithout(this.controller, object) : undefined;
    };
    const errors: unknown[] = [];
    const claimOne = async (object: T): Promise<T[]> => {
      try {
        const latest = await editOwners(this.#options, object, plan, { signal });
        const isChild = latest && isControlledBy(latest, this.controller) && matches(latest);
        return isChild && (await isAccepted(latest)) ? [latest] : [];
      } catch (error) {
        signal?.throwIfAborted();
        errors.push(error);
        return [];
      }
    };
    const claimed = (await mapConcurrently(objects, claimOne, { concurrency, signal })).flat();
    if (errors.length > 0) throw new ClaimError(claimed, errors);
    return claimed;
  }

  /**
   * Takes control of one object, whatever its labels. Resolves to it as stored, or to `undefined` if it is gone,
   * replaced, or an orphan that is being deleted. Rejects with an `AlreadyOwnedError` or an `AdoptionRefusedError`.
   */
  async adopt(object: T, { signal }: Abortable = {}): Promise<T | undefined> {
    signal?.throwIfAborted();
    const planAdoption = this.#adoptionPlanner(signal);
    const plan: OwnersPlan<T> = async (latest) =>
      isControlledBy(latest, this.controller) || isTerminating(latest) ? undefined : planAdoption(latest);
    const latest = await editOwners(this.#options, object, plan, { signal });
    return latest && isControlledBy(latest, this.controller) ? latest : undefined;
  }

  /** Removes the object's references to the controller. Resolves to it as stored, or `undefined` if it is gone. */
  async release(object: T, { signal }: Abortable = {}): Promise<T | undefined> {
    signal?.throwIfAborted();
    const plan: OwnersPlan<T> = async (latest) => {
      const others = ownersWithout(this.controller, latest);
      return others.length < (latest.metadata?.ownerReferences?.length ?? 0) ? others : undefined;
    };
    return editOwners(this.#options, object, plan, { signal });
  }

  /** The adoptions of one call share one `canAdopt`. */
  #adoptionPlanner(signal: AbortSignal | undefined): (object: T) => Promise<V1OwnerReference[]> {
    let verdict: Promise<void> | undefined;
    return async (object) => {
      const { controller, controllerResource } = this.#options;
      const owners = ownersWithController(controller, object, controllerResource, this.#options);
      await (verdict ??= this.canAdopt({ signal }));
      return owners;
    };
  }
}
