import {
  getControllerOf,
  groupOf,
  keyOf,
  type KubeObject,
  type ObjectKey,
  parseSelector,
  type Resource,
  type SelectorInput,
} from '@keelson/core';
import { forEachInSlices, isRecord } from '@keelson/core/toolkit';
import type { Frozen } from '../cache/frozen.ts';
import type { Informer } from '../cache/informer.ts';
import type { Priority } from '../queue/lanes.ts';
import type { ObjectEvent, Predicate } from './predicates.ts';

/** A kind whose changes reconcile their controlling owner. */
export interface Owned<T extends KubeObject> {
  resource: Resource<T>;
  /** Which changes trigger a reconcile. Default: all. */
  predicate?: Predicate<NoInfer<T>> | undefined;
  /**
   * Only matching objects trigger a reconcile. If this is the first use of the kind, only they are cached, and a read
   * that may concern other objects goes to the API server.
   */
  labelSelector?: SelectorInput | undefined;
  /** Tolerates a CRD that is not installed. When it is installed or removed, the controller reconciles all its objects. */
  optional?: boolean | undefined;
}

/** A kind whose changes cause reconciles of other objects. */
export interface Watch<T extends KubeObject> extends Owned<T> {
  /** The keys to reconcile. After an update it is called for both the old and the new object. */
  map: (object: Frozen<NoInfer<T>>) => readonly ObjectKey[];
}

/** An informer of your own whose changes cause reconciles. A manager runs it, unless it has been started. */
export interface InformerWatch<T extends KubeObject> extends Pick<Watch<T>, 'map' | 'predicate'> {
  informer: Informer<T>;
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

export type Source = InformerWatch<KubeObject> & Pick<Watch<KubeObject>, 'labelSelector'>;

/** Turns an informer's changes into keys until `stop` is called. What it already holds is `replayed` as added. */
export function follow(
  { informer, map, predicate, labelSelector = '' }: Source,
  sink: {
    enqueue: (key: ObjectKey, priority: Priority) => void;
    enqueueAll: () => unknown;
    onError: (error: unknown) => void;
  },
): { replayed: Promise<void>; stop: () => void } {
  const selector = parseSelector(labelSelector);
  const handle = (event: ObjectEvent<KubeObject>, priority: Priority = 'change'): void => {
    const states = event.type === 'modified' ? [event.object, event.previous] : [event.object];
    const selected = states.filter(({ metadata }) => selector.matches(metadata?.labels));
    if (selected.length === 0 || (predicate && !predicate(event))) return;
    for (const object of selected) for (const key of map(object)) sink.enqueue(key, priority);
  };
  const stop = informer.subscribe(
    {
      onAdd: (object) =>
        handle({ type: 'added', object }, informer.isLoading(object.metadata?.namespace) ? 'list' : 'change'),
      onUpdate: (previous, object) => handle({ type: 'modified', object, previous }),
      onDelete: (object) => handle({ type: 'deleted', object }),
      onServedChange: sink.enqueueAll,
    },
    { replay: false },
  );
  const replay = (listed: Frozen<KubeObject>): void => {
    // It may have changed between two slices.
    const object = informer.get(keyOf(listed));
    try {
      if (object) handle({ type: 'added', object }, 'list');
    } catch (error) {
      sink.onError(error);
    }
  };
  // After a restart, what users changed or deleted meanwhile goes first, as far as objects show it.
  const rest: Frozen<KubeObject>[] = [];
  const replayed = forEachInSlices(informer.list(), (listed) =>
    isOutdated(listed) ? replay(listed) : rest.push(listed),
  ).then(() => forEachInSlices(rest, replay));
  return { replayed, stop };
}

function isOutdated({ metadata, status }: Frozen<KubeObject> & { status?: unknown }): boolean {
  if (metadata?.deletionTimestamp) return true;
  if (!isRecord(status)) return false;
  const { conditions } = status;
  const reports: unknown[] =
    'observedGeneration' in status || !Array.isArray(conditions) ? [status] : conditions;
  const observed = reports.reduce<number>(
    (latest, report) => Math.max(latest, (isRecord(report) && Number(report['observedGeneration'])) || 0),
    0,
  );
  return observed > 0 && observed < (metadata?.generation ?? 0);
}
