import { keyOf, type KubeObject, type Logger, type Resource, type ResourceKey } from '@keelson/core';
import { checkCount, checkDuration, quote } from '@keelson/core/toolkit';
import type { InformerCache } from '../cache/informer-cache.ts';
import { WatchNeeds } from '../cache/shared-informers.ts';
import type { WorkQueueOptions } from '../queue/work-queue.ts';
import type { ObjectEvent, Predicate } from './predicates.ts';
import { OWN_TRIGGERS, type Reconcile } from './reconcile.ts';
import { type InformerWatch, type Owned, type Source, toOwner, type Watch } from './watches.ts';

export interface ControllerDefinition<
  T extends KubeObject,
  Watched extends KubeObject[] = KubeObject[],
  Children extends KubeObject[] = KubeObject[],
  Namespaced extends boolean = boolean,
> extends Omit<WorkQueueOptions, 'observer'> {
  /** The name in logs and metrics. */
  name: string;
  /** The kind that is reconciled. */
  for: Resource<T> & { readonly namespaced: Namespaced };
  /** Which changes to that kind trigger a reconcile. Default: all. */
  predicate?: Predicate<NoInfer<T>> | undefined;
  /** A change to an object of these kinds reconciles its controlling owner. */
  owns?:
    | { readonly [Index in keyof Children]: Resource<Children[Index]> | Owned<Children[Index]> }
    | undefined;
  /** Other kinds or informers to watch, each with a `map` from a changed object to the keys to reconcile. */
  watches?:
    | { readonly [Index in keyof Watched]: Watch<Watched[Index]> | InformerWatch<Watched[Index]> }
    | undefined;
  reconcile: Reconcile<NoInfer<ResourceKey<Resource & { namespaced: Namespaced }>>>;
  /** How many keys are reconciled at once. Default 1; at most 10,000. */
  concurrency?: number | undefined;
  /** Aborts the signal of a reconcile that takes longer. Default: never. */
  timeoutMs?: number | undefined;
  /** Default: the manager's, or else warnings and errors go to standard error. */
  logger?: Logger | undefined;
}

const MAX_WORKERS = 10_000;

export function checkDefinition({
  name,
  reconcile,
  concurrency,
  timeoutMs,
  watches = [],
}: ControllerDefinition<KubeObject>): void {
  if (typeof name !== 'string' || !name)
    throw new TypeError(`A controller needs a name, but got ${quote(name)}.`);
  if (typeof reconcile !== 'function') throw new TypeError(`Controller ${name} needs a reconcile function.`);
  if (watches.some((watch) => typeof watch.map !== 'function')) {
    throw new TypeError(
      `Controller ${name}: each entry of watches needs a resource or an informer, and a map function.`,
    );
  }
  checkCount('concurrency', concurrency);
  if (concurrency !== undefined && concurrency > MAX_WORKERS) {
    throw new RangeError(`concurrency must be at most ${MAX_WORKERS}, but is ${concurrency}.`);
  }
  checkDuration('timeoutMs', timeoutMs);
}

/** The informers that a controller follows. The first is that of its own kind. */
export function sourcesOf(
  cache: Pick<InformerCache, 'informerFor'>,
  { for: resource, predicate, reconcile, owns = [], watches = [] }: ControllerDefinition<KubeObject>,
): [Source, ...Source[]] {
  const toSource = (watch: Watch<KubeObject> | InformerWatch<KubeObject>): Source => {
    if (watch.predicate !== undefined && typeof watch.predicate !== 'function') {
      throw new TypeError(`A predicate must be a function, but is ${quote(watch.predicate)}.`);
    }
    return 'informer' in watch
      ? watch
      : { ...watch, informer: cache.informerFor(watch.resource, new WatchNeeds(watch)) };
  };
  const owned = owns.map((entry) => ({
    ...(entry && 'resource' in entry ? entry : { resource: entry }),
    isOwned: true,
    map: toOwner(resource),
  }));
  // Those without a selector come first, so that an informer is narrowed only if all of its watches agree.
  const hasSelector = (watch: object): number =>
    Number('labelSelector' in watch && watch.labelSelector !== undefined);
  const others = [...owned, ...watches].sort((a, b) => hasSelector(a) - hasSelector(b));
  const own = toSource({ resource, map: (object) => [keyOf(object)], predicate });
  const { [OWN_TRIGGERS]: triggers } = reconcile as {
    [OWN_TRIGGERS]?: (event: ObjectEvent<KubeObject>) => boolean | undefined;
  };
  if (triggers) own.predicate = (event) => triggers(event) ?? (predicate ? predicate(event) : true);
  return [own, ...others.map(toSource)];
}
