import type { KubeObject } from '@keelson/core';
import { isSameJson } from '@keelson/core/toolkit';
import type { Frozen } from '../cache/frozen.ts';

/** A change to a watched object. */
export type ObjectEvent<T> =
  | { type: 'added' | 'deleted'; object: Frozen<T> }
  | { type: 'modified'; object: Frozen<T>; previous: Frozen<T> };

/** Decides whether a change triggers a reconcile. Combine predicates with `anyOf` and `allOf`. */
export type Predicate<T> = (event: ObjectEvent<T>) => boolean;

/**
 * Passes adds, deletes, changes to the spec and the start of a deletion; not changes to status or metadata. For a
 * kind with no generation, such as a ConfigMap or a Service, it compares everything but those two.
 */
export function generationChanged(event: ObjectEvent<KubeObject>): boolean {
  if (event.type !== 'modified' || changed(event, 'generation') || changed(event, 'deletionTimestamp'))
    return true;
  if (event.object.metadata?.generation) return false;
  const content = contentOf(event.object);
  // If only metadata is cached, any update may have changed the content.
  return Object.keys(content).length === 0 || !isSameJson(content, contentOf(event.previous));
}

function contentOf(object: Frozen<KubeObject> & { status?: unknown }): object {
  const { apiVersion: _apiVersion, kind: _kind, metadata: _metadata, status: _status, ...content } = object;
  return content;
}

/** Passes adds, deletes and changes to labels. */
export function labelsChanged(event: ObjectEvent<KubeObject>): boolean {
  return changed(event, 'labels');
}

/** Passes adds, deletes and changes to annotations. */
export function annotationsChanged(event: ObjectEvent<KubeObject>): boolean {
  return changed(event, 'annotations');
}

function changed(event: ObjectEvent<KubeObject>, field: keyof NonNullable<KubeObject['metadata']>): boolean {
  return (
    event.type !== 'modified' || !isSameJson(event.previous.metadata?.[field], event.object.metadata?.[field])
  );
}

/**
 * Passes a change that at least one of the predicates passes.
 *
 * @example
 * manager.addController({ name: 'web', for: Deployments, predicate: anyOf(generationChanged, labelsChanged), reconcile });
 */
export function anyOf<T = KubeObject>(...predicates: readonly Predicate<NoInfer<T>>[]): Predicate<T>;
export function anyOf<T>(...predicates: readonly Predicate<T>[]): Predicate<T>;
export function anyOf<T>(...predicates: readonly Predicate<T>[]): Predicate<T> {
  checkPredicates('anyOf', predicates);
  return (event) => predicates.some((passes) => passes(event));
}

/**
 * Passes a change that all of the predicates pass.
 *
 * @example
 * const predicate = allOf<V1Deployment>(generationChanged, ({ object }) => !object.spec?.paused);
 */
export function allOf<T = KubeObject>(...predicates: readonly Predicate<NoInfer<T>>[]): Predicate<T>;
export function allOf<T>(...predicates: readonly Predicate<T>[]): Predicate<T>;
export function allOf<T>(...predicates: readonly Predicate<T>[]): Predicate<T> {
  checkPredicates('allOf', predicates);
  return (event) => predicates.every((passes) => passes(event));
}

function checkPredicates(caller: string, predicates: readonly unknown[]): void {
  if (predicates.length === 0 || predicates.some((predicate) => typeof predicate !== 'function')) {
    throw new TypeError(
      `${caller} takes one or more functions, such as ${caller}(generationChanged, labelsChanged).`,
    );
  }
}
