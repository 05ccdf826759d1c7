import {
  type Abortable,
  isNotFound,
  type KubeObject,
  type ObjectInput,
  parseSelector,
  type Selector,
  type SelectorInput,
} from '@keelson/core';
import { untilAborted } from '@keelson/core/toolkit';
import { type CanAdopt, runCanAdopt } from './can-adopt.ts';
import { decideClaim, type ObjectTest } from './claim-table.ts';
import { nameOf } from './name-of.ts';
import { identityOf } from './owner-references.ts';

/** The controller, and the selector of its children. */
export interface BaseControllerRefManagerOptions {
  /** The owner, as read from the cluster. */
  controller: ObjectInput<KubeObject>;
  /** The labels of its children. An absent selector is an error, because it would release them all. */
  selector: SelectorInput | undefined;
  /** Accepts a selector that matches everything, and so adopts every orphan. Default false. */
  allowEmptySelector?: boolean | undefined;
  /** Runs at most once, before the first adoption. Its result is kept for the life of the manager. */
  canAdopt?: CanAdopt | undefined;
}

/** How `claimObject` matches and updates one object. A 404 from `adopt` or `release` means that it is gone. */
export interface ClaimHandlers<T> extends Abortable {
  /** Whether the object should be a child. Default: whether its labels match the selector. */
  match?: ObjectTest<T> | undefined;
  adopt: (object: T) => unknown;
  release: (object: T) => unknown;
}

/**
 * Decides what to adopt and release, and leaves the writes to you. `ControllerRefManager` does those too.
 *
 * @example
 * const manager = new BaseControllerRefManager({ controller: replicaSet, selector: replicaSet.spec?.selector });
 * const isOwned = await manager.claimObject(pod, { adopt: addOwner, release: removeOwner });
 */
export class BaseControllerRefManager {
  readonly controller: KubeObject;
  readonly selector: Selector;
  readonly #canAdopt: CanAdopt | undefined;
  #adoptionCheck: Promise<void> | undefined;

  /** Throws a `TypeError` for a controller without a UID, and for a bad, absent or empty selector. */
  constructor({ controller, selector, allowEmptySelector, canAdopt }: BaseControllerRefManagerOptions) {
    identityOf(controller);
    const owner = nameOf(controller, controller.kind ?? 'controller');
    if (selector === undefined || selector === null) {
      throw new TypeError(`The selector of ${owner} is missing. Pass the labels of its children.`);
    }
    this.controller = controller as KubeObject;
    this.selector = parseSelector(selector);
    this.#canAdopt = canAdopt;
    if (!allowEmptySelector && this.selector.toString() === '' && this.selector.matches({})) {
      throw new TypeError(
        `The selector of ${owner} matches everything. Narrow it, or pass allowEmptySelector: true to adopt every orphan.`,
      );
    }
  }

  /** Rejects with an `AdoptionRefusedError` unless the controller may adopt. All callers share one check. */
  async canAdopt({ signal }: Abortable = {}): Promise<void> {
    signal?.throwIfAborted();
    this.#adoptionCheck ??= runCanAdopt(this.#canAdopt, this.controller);
    await untilAborted(this.#adoptionCheck, signal);
  }

  /**
   * Adopts a matching orphan, once `canAdopt` allows, or releases a child that no longer matches. Resolves to whether
   * the controller now owns the object. A controller that is being deleted does neither.
   */
  async claimObject<T extends KubeObject>(object: T, handlers: ClaimHandlers<T>): Promise<boolean> {
    const { signal, match = ({ metadata }) => this.selector.matches(metadata?.labels) } = handlers;
    signal?.throwIfAborted();
    const action = await decideClaim(this.controller, object, match);
    if (action === 'keep' || action === 'ignore') return action === 'keep';
    if (action === 'adopt') await this.canAdopt({ signal });
    try {
      await handlers[action](object);
      return action === 'adopt';
    } catch (error) {
      if (isNotFound(error)) return false;
      throw error;
    }
  }
}
