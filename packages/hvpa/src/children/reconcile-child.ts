import { ControllerRefManager, isControlledBy } from '@keelson/controller-ref';
import { groupOf, isConflict, isNotFound, keyOf, type KubeObject, toMillis } from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import { type Hvpa, Hvpas, type HvpaSpec } from '../api/hvpa.ts';
import type { Pass } from '../pass.ts';
import type { ChildKind } from './child-kind.ts';
import { createChild } from './create-child.ts';
import { updateWithRetries } from './update-with-retries.ts';

/** Leaves the Hvpa with one up-to-date child of this kind, or with none if none is wanted. Resolves to that child. */
export async function reconcileChild<T extends KubeObject>(
  kind: ChildKind<T>,
  hvpa: Hvpa,
  candidates: readonly T[],
  pass: Pass,
): Promise<T | undefined> {
  const { selector, deploy } = kind.sectionOf(hvpa.spec);
  const owners = new ControllerRefManager({
    client: pass.client,
    resource: kind.resource,
    controller: hvpa,
    controllerResource: Hvpas,
    selector,
  });
  // Labels alone prove little, and what is adopted gets rewritten or deleted.
  const mayBeOurs = (one: T): boolean =>
    isControlledBy(one, hvpa) || (deploy === true && isSameTarget(kind.targetOf(one), hvpa.spec.targetRef));
  const claimed = await owners.claim(candidates, { filters: [mayBeOurs], signal: pass.signal });
  const [child, ...duplicates] = claimed.toSorted(bySeniority);

  for (const duplicate of duplicates) {
    await deleteChild(kind, duplicate, pass).catch((error: unknown) => {
      pass.signal?.throwIfAborted();
      const fields = { child: keyOf(duplicate).name, error: messageOf(error) };
      pass.logger?.warn(fields, `Could not delete a duplicate ${kind.resource.kind}`);
    });
  }
  if (!deploy) {
    if (child) await deleteChild(kind, child, pass);
    return undefined;
  }
  return child ? syncChild(kind, hvpa, child, pass) : createChild(kind, hvpa, pass);
}

/** The version does not matter, and neither does the group if one of the two names none. */
function isSameTarget(a: HvpaSpec['targetRef'] | undefined, b: HvpaSpec['targetRef']): boolean {
  if (a?.kind !== b.kind || a.name !== b.name) return false;
  return !a.apiVersion || !b.apiVersion || groupOf(a.apiVersion) === groupOf(b.apiVersion);
}

/** Sorts terminating children last, then by age (oldest first), then by name. */
function bySeniority(a: KubeObject, b: KubeObject): number {
  const isGoing = ({ metadata }: KubeObject): number => Number(Boolean(metadata?.deletionTimestamp));
  const createdAt = ({ metadata }: KubeObject): number => toMillis(metadata?.creationTimestamp) ?? 0;
  return isGoing(a) - isGoing(b) || createdAt(a) - createdAt(b) || (keyOf(a).name < keyOf(b).name ? -1 : 1);
}

async function syncChild<T extends KubeObject>(
  kind: ChildKind<T>,
  hvpa: Hvpa,
  child: T,
  pass: Pass,
): Promise<T> {
  if (kind.isInSync(child, hvpa.spec)) return child;
  const sync = (live: T): void => {
    if (isControlledBy(live, hvpa) && !kind.isInSync(live, hvpa.spec)) kind.sync(live, hvpa.spec);
  };
  try {
    return await updateWithRetries(pass.client, kind.resource, keyOf(child), sync, { signal: pass.signal });
  } catch (error) {
    if (!isNotFound(error)) throw error;
    return createChild(kind, hvpa, pass);
  }
}

async function deleteChild<T extends KubeObject>(kind: ChildKind<T>, child: T, pass: Pass): Promise<void> {
  const { uid, resourceVersion, deletionTimestamp } = child.metadata ?? {};
  if (deletionTimestamp) return;
  try {
    const preconditions = { uid, resourceVersion };
    await pass.client.delete(kind.resource, keyOf(child), { preconditions, signal: pass.signal });
    pass.logger?.info({ child: keyOf(child).name }, `Deleted a ${kind.resource.kind}`);
  } catch (error) {
    // A child that changed may no longer be ours. If it still is, that change brings another pass.
    if (!isNotFound(error) && !isConflict(error)) throw error;
  }
}
