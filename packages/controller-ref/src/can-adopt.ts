import { isNotFound, type KubeObject } from '@keelson/core';
import { brandError, messageOf } from '@keelson/core/toolkit';
import { isTerminating } from './claim-table.ts';
import { nameOf } from './name-of.ts';

/** A check before the first adoption. It refuses by throwing or by returning `false`. */
export type CanAdopt = (controller: KubeObject) => void | boolean | Promise<void | boolean>;

/** The controller may not adopt: it is gone, recreated or being deleted, or its `canAdopt` refused or failed. */
export class AdoptionRefusedError extends Error {
  static {
    brandError(this, 'AdoptionRefusedError');
  }
}

/**
 * Builds a `canAdopt` from a live read of the controller. It refuses if the read fails, or if the controller is
 * being deleted or has been recreated: the garbage collector would delete a child that was adopted for it.
 *
 * @example
 * const canAdopt = recheckDeletionTimestamp(() => client.get(ReplicaSets, keyOf(replicaSet)));
 */
export function recheckDeletionTimestamp(
  getObject: () => KubeObject | Promise<KubeObject>,
): (controller?: KubeObject) => Promise<void> {
  return async (controller) => {
    let live: KubeObject;
    try {
      live = await getObject();
    } catch (cause) {
      throw refusedError(
        controller,
        isNotFound(cause) ? 'it has been deleted' : `reading it failed: ${messageOf(cause)}`,
        cause,
      );
    }
    if (controller && live.metadata?.uid !== controller.metadata?.uid) {
      throw refusedError(controller, 'it has been deleted and recreated');
    }
    if (isTerminating(live)) throw refusedError(live, 'it is being deleted');
  };
}

/** Runs a check, and turns every way of refusing into an `AdoptionRefusedError`. */
export async function runCanAdopt(canAdopt: CanAdopt | undefined, controller: KubeObject): Promise<void> {
  if (isTerminating(controller)) throw refusedError(controller, 'it is being deleted');
  let verdict;
  try {
    verdict = await canAdopt?.(controller);
  } catch (error) {
    throw error instanceof AdoptionRefusedError ? error : refusedError(controller, messageOf(error), error);
  }
  if (verdict === false) throw refusedError(controller, 'canAdopt returned false');
}

function refusedError(
  controller: KubeObject | undefined,
  why: string,
  cause?: unknown,
): AdoptionRefusedError {
  const subject = controller ? nameOf(controller, controller.kind ?? 'Controller') : 'The controller';
  return new AdoptionRefusedError(`${subject} cannot adopt: ${why}`, cause === undefined ? {} : { cause });
}
