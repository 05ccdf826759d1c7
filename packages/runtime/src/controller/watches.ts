import { getControllerOf, groupOf, type KubeObject, type ObjectKey, type Resource } from '@keelson/core';
import type { Frozen } from '../cache/frozen.ts';
import type { Informer } from '../cache/informer.ts';
import type { ObjectEvent, Predicate } from './predicates.ts';

/** A kind whose changes cause reconciles of other objects. */
export interface Watch<T extends KubeObject> {
  resource: Resource<T>;
  /** The keys to reconcile. After an update it is called for both the old and the new object. */
  map: (object: Frozen<NoInfer<T>>) => readonly ObjectKey[];
  predicate?: Predicate<NoInfer<T>> | undefined;
}

/** A `map` to the object's controlling owner, if that is of the given kind, in any version. It is what `owns` uses. */
export function toOwner(owner: Resource): (object: KubeObject) => ObjectKey[] {
  return (object) => {
    const reference = getControllerOf(object);
    if (reference?.kind !== owner.kind || groupOf(reference.apiVersion) !== groupOf(owner.apiVersion))
      return [];
    if (!owner.namespaced) return [{ name: reference.name }];
    const namespace = object.metadata?.namespace;
    return namespace ? [{ namespace, name: reference.name }] : [];
  };
}

/** Turns an informer's changes into keys, until the returned function is called. */
export function follow<T extends KubeObject>(
  informer: Informer<T>,
  { map, predicate }: Watch<T>,
  enqueue: (key: ObjectKey) => void,
): () => void {
  const handle = (event: ObjectEvent<T>): void => {
    if (predicate && !predicate(event)) return;
    for (const key of map(event.object)) enqueue(key);
    if (event.type === 'modified') for (const key of map(event.previous)) enqueue(key);
  };
  return informer.subscribe({
    onAdd: (object) => handle({ type: 'added', object }),
    onUpdate: (previous, object) => handle({ type: 'modified', object, previous }),
    onDelete: (object) => handle({ type: 'deleted', object }),
  });
}
