import { getControllerOf, groupOf, type KubeObject, type Resource, type ObjectInput } from '@keelson/core';
import { brandError, printable } from '@keelson/core/toolkit';
import type { V1OwnerReference } from '@kubernetes/client-node';
import { nameOf } from './name-of.ts';

/** How a controller reference is written. */
export interface ControllerReferenceOptions {
  /**
   * A foreground deletion of the owner waits for this child. Default true. Some clusters allow it only to roles
   * that may update the owner's `finalizers`.
   */
  blockOwnerDeletion?: boolean | undefined;
}

/** The object already has another controller. */
export class AlreadyOwnedError extends Error {
  static {
    brandError(this, 'AlreadyOwnedError');
  }

  /** The reference to that controller. */
  readonly owner: V1OwnerReference;

  constructor(object: ObjectInput<KubeObject>, owner: V1OwnerReference) {
    const controller = printable(`${owner.kind} "${owner.name}" (UID ${owner.uid})`);
    super(`${nameOf(object)} is already controlled by ${controller}, which must release it first.`);
    this.owner = owner;
  }
}

/** True if the object's controller reference has the owner's UID. Another owner of the same name does not count. */
export function isControlledBy(object: ObjectInput<KubeObject>, owner: ObjectInput<KubeObject>): boolean {
  const uid = owner.metadata?.uid;
  return Boolean(uid) && getControllerOf(object)?.uid === uid;
}

/**
 * Edits `object` to name `owner` as its controller, and keeps its other owners. Throws an `AlreadyOwnedError` if it
 * has another controller, and a `TypeError` if `ownerResource` is not the owner's kind or a namespaced owner
 * is not in the object's namespace.
 *
 * @example
 * setControllerReference(website, deployment, Websites);
 * await client.create(Deployments, deployment);
 */
export function setControllerReference(
  owner: ObjectInput<KubeObject>,
  object: ObjectInput<KubeObject>,
  ownerResource: Resource,
  options: ControllerReferenceOptions = {},
): void {
  const ownerReferences = ownersWithController(owner, object, ownerResource, options);
  (object.metadata ??= {}).ownerReferences = ownerReferences;
}

/** The owner references that `object` has once `owner` controls it. */
export function ownersWithController(
  owner: ObjectInput<KubeObject>,
  object: ObjectInput<KubeObject>,
  ownerResource: Resource,
  { blockOwnerDeletion = true }: ControllerReferenceOptions,
): V1OwnerReference[] {
  const { apiVersion, kind } = ownerResource;
  const { name, uid } = identityOf(owner);
  checkOwnerKind(owner, ownerResource);
  const namespace = owner.metadata?.namespace;
  // The server accepts such a reference, and the garbage collector then deletes the child.
  if (ownerResource.namespaced && (!namespace || namespace !== object.metadata?.namespace)) {
    throw new TypeError(
      `${nameOf(owner, kind)} cannot own ${nameOf(object)}: a namespaced owner needs the same metadata.namespace as its child.`,
    );
  }
  const current = getControllerOf(object);
  if (current && current.uid !== uid) throw new AlreadyOwnedError(object, current);
  const reference = { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion };
  return [...ownersWithout(owner, object), reference];
}

/** The owner references of `object` that do not point at `owner`. */
export function ownersWithout(
  owner: ObjectInput<KubeObject>,
  object: ObjectInput<KubeObject>,
): V1OwnerReference[] {
  return (object.metadata?.ownerReferences ?? []).filter(
    ({ uid }) => uid !== owner.metadata?.uid,
  ) as V1OwnerReference[];
}

/** The garbage collector looks the owner up by the reference's kind, and deletes the child if it finds none. */
export function checkOwnerKind(owner: ObjectInput<KubeObject>, { apiVersion, kind }: Resource): void {
  if ((owner.kind || kind) === kind && groupOf(owner.apiVersion || apiVersion) === groupOf(apiVersion))
    return;
  throw new TypeError(
    `The owner, ${nameOf(owner)}, is not a ${kind} of ${apiVersion}. Pass the resource of the owner, not of the child.`,
  );
}

export function identityOf(owner: ObjectInput<KubeObject>): { name: string; uid: string } {
  const { name, uid } = owner?.metadata ?? {};
  if (!name || !uid) {
    throw new TypeError(
      'An owner needs metadata.name and metadata.uid. Pass it as you read it from the cluster.',
    );
  }
  return { name, uid };
}
