import {
  type Abortable,
  asKubeError,
  type Backoff,
  groupOf,
  isConflict,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  KubeError,
  type KubeObject,
  type Resource,
  retry,
} from '@keelson/core';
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
 * Writes the owner references that `plan` asks for. After a conflict or a fault it reads the object and plans again,
 * which also recognises a write whose reply was lost. Resolves to the object, or `undefined` if it is gone or replaced.
 */
export async function editOwners<T extends KubeObject>(
  { client, resource, controllerResource, backoff }: Children<T>,
  object: T,
  plan: OwnersPlan<T>,
  { signal }: Abortable,
): Promise<T | undefined> {
  const firstPlan = await plan(object);
  if (!firstPlan) return object;
  const uid = object.metadata?.uid;
  if (!uid || !object.metadata?.resourceVersion) {
    throw new TypeError(
      `${nameOf(object, resource.kind)} lacks its uid or resourceVersion. Pass it as you read it from the cluster.`,
    );
  }
  const key = keyOf(object);
  const call = { signal, maxRetries: 0 };
  // Custom resources take no strategic patch. A merge patch replaces the list, so it must be guarded.
  const write = ({ metadata }: T, ownerReferences: V1OwnerReference[]): Promise<T> => {
    const body = { metadata: { uid, resourceVersion: metadata?.resourceVersion, ownerReferences } };
    return client.patch(resource, key, { type: 'merge', body }, call);
  };
  try {
    return await retry(
      async (attempt) => {
        if (attempt === 1) return write(object, firstPlan);
        const live = await client.get(resource, key, call);
        if (live.metadata?.uid !== uid) return undefined;
        const owners = await plan(live);
        return owners ? write(live, owners) : live;
      },
      { signal, backoff, shouldRetry: (error) => isConflict(error) || isTransient(error) },
    );
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw withPermissionHint(error, controllerResource);
  }
}

/** The `OwnerReferencesPermissionEnforcement` admission plugin does not say which permission it wants. */
function withPermissionHint(error: unknown, { apiVersion, plural }: Resource): unknown {
  const refusal = asKubeError(error);
  if (refusal?.code !== 403 || !refusal.serverMessage.includes('cannot set blockOwnerDeletion')) return error;
  const { code, reason, details, serverMessage } = refusal;
  const hint = `Grant "update" on "${plural}/finalizers" in API group "${groupOf(apiVersion)}", or pass blockOwnerDeletion: false.`;
  return new KubeError({ code, reason, details, message: `${serverMessage}. ${hint}` });
}
