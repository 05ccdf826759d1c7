import type { V1ObjectMeta, V1OwnerReference } from '@kubernetes/client-node';
import { printable } from '../errors/text.ts';
import type { ObjectInput } from './object-input.ts';

/** What every API object has. */
export interface KubeObject {
  apiVersion?: string | undefined;
  kind?: string | undefined;
  metadata?: V1ObjectMeta | undefined;
}

/**
 * An object that was read from the cluster, so its name, UID and resourceVersion are set. So is its namespace, if
 * the type of its resource says `namespaced: true`, as that of a `defineCustomResource` does.
 */
export type Stored<T extends KubeObject, Namespaced extends boolean = boolean> = T & {
  metadata: { name: string; uid: string; resourceVersion: string } & ([Namespaced] extends [true]
    ? { namespace: string }
    : unknown);
};

/** Names one object. `namespace` is left out for cluster-scoped kinds. */
export interface ObjectKey {
  namespace?: string | undefined;
  name: string;
}

/** The key of an object. An absent name comes back empty, which the client refuses. */
export function keyOf(object: {
  metadata?: { namespace?: string | undefined; name?: string | undefined } | undefined;
}): ObjectKey {
  const { namespace, name = '' } = object.metadata ?? {};
  return namespace ? { namespace, name } : { name };
}

/** `namespace/name`, or the name alone. */
export function formatKey({ namespace, name }: ObjectKey): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** Names an object in a message, such as `ConfigMap shop/flags`. */
export function describeObject({ kind }: { kind: string }, key: ObjectKey): string {
  return `${kind} ${printable(formatKey(key))}`;
}

/** The owner reference that is marked as the object's controller. */
export function getControllerOf(object: {
  metadata?: { ownerReferences?: ObjectInput<V1OwnerReference[]> | null | undefined } | undefined;
}): V1OwnerReference | undefined {
  return object.metadata?.ownerReferences?.find((owner) => owner.controller === true) as
    | V1OwnerReference
    | undefined;
}

/** The first entry of `status.conditions` with this type. */
export function findCondition<C extends { type: string }>(
  object: { status?: { conditions?: readonly C[] | null | undefined } | undefined },
  type: string,
): C | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}
