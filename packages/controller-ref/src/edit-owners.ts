import {
  type Abortable,
  asKubeError,
  type Backoff,
  groupOf,
  isNotFound,
  keyOf,
  type KubeClient,
  KubeError,
  type KubeObject,
  type Resource,
} from '@keelson/core';
import { type Decide, guardedPatch, guardedWrite } from '@keelson/core/toolkit';
import type { V1OwnerReference } from '@kubernetes/client-node';
import { nameOf } from './name-of.ts';

/** The owner references that an object should have, or `undefined` to leave it alone. */
export type OwnersPlan<T> = (object: T) => Promise<V1OwnerReference[] | undefined>;

export interface Children<T extends KubeObject> {
  client: Pick<KubeClient, 'get' | 'patch'>;
  resource: Resource<T>;
  controllerResource: Resource;
  backoff?: Backoff | undefined;
}

/**
 * Writes the owner references that `plan` asks for. After a conflict or a transient error it reads the object and plans again,
 * which also recognises a write whose reply was lost. Resolves to the object, or `undefined` if it is gone or replaced.
 */
export async function editOwners<T extends KubeObject>(
  { client, resource, controllerResource, backoff }: Children<T>,
  object: T,
  plan: OwnersPlan<T>,
  { signal }: Abortable,
): Promise<T | undefined> {
  const { uid, resourceVersion } = object.metadata ?? {};
  if (!uid || !resourceVersion) {
    if (!(await plan(object))) return object;
    throw new TypeError(
      `${nameOf(object, resource.kind)} has no uid or resourceVersion. Pass it as you read it from the cluster.`,
    );
  }
  const decide: Decide<T> = async (current) => {
    const ownerReferences = await plan(current);
    // Custom resources take no strategic patch. A merge patch replaces the list, so it must be guarded.
    const patch = ownerReferences && guardedPatch(current, { metadata: { ownerReferences } });
    return patch && ((call) => client.patch(resource, keyOf(current), patch, call));
  };
  try {
    return (await guardedWrite(client, resource, object, decide, { signal, backoff, trustUnchanged: true }))
      .object;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw withPermissionHint(error, controllerResource);
  }
}

/** The `OwnerReferencesPermissionEnforcement` admission plugin does not say which permission it wants. */
function withPermissionHint(error: unknown, { apiVersion, plural }: Resource): unknown {
  const apiError = asKubeError(error);
  if (apiError?.code !== 403 || !apiError.serverMessage.includes('cannot set blockOwnerDeletion'))
    return error;
  const { code, reason, details, serverMessage } = apiError;
  const hint = `Grant "update" on "${plural}/finalizers" in API group "${groupOf(apiVersion)}", or pass blockOwnerDeletion: false.`;
  return new KubeError({ code, reason, details, message: `${serverMessage}. ${hint}` });
}
