import type { V1LabelSelector } from '@kubernetes/client-node';
import type { KubeObject } from '@keelson/core';
import type { Informer } from '@keelson/runtime';

/** A superset of the objects in the namespace that the selector matches. */
export type FindByLabels<T> = (namespace: string, selector: V1LabelSelector) => T[];

/**
 * Indexes the objects that `include` accepts by each of their labels. A search reads only those that share
 * the selector's rarest requirement, so it does not slow down as unrelated objects are added.
 */
export function indexByLabels<T extends KubeObject>(
  informer: Informer<T>,
  index: string,
  include: (object: T) => boolean,
): FindByLabels<T> {
  informer.addIndex(index, (frozen) => {
    const object = frozen as T;
    if (!include(object)) return undefined;
    const { namespace = '', labels = {} } = object.metadata ?? {};
    return [
      namespace,
      ...Object.entries(labels).flatMap(([key, value]) => [
        `${namespace}/${key}`,
        `${namespace}/${key}=${value}`,
      ]),
    ];
  });
  const sizeOf = (entries: string[]): number =>
    entries.reduce((sum, entry) => sum + informer.countByIndex(index, entry), 0);
  return (namespace, selector) => {
    const rarest = requirementsOf(selector)
      .map((alternatives) => alternatives.map((label) => `${namespace}/${label}`))
      .reduce((best, entries) => (sizeOf(entries) < sizeOf(best) ? entries : best), [namespace]);
    return rarest.flatMap((entry) => informer.byIndex(index, entry) as T[]);
  };
}

/** For each requirement that demands a label, the labels that would satisfy it. */
function requirementsOf({ matchLabels, matchExpressions }: V1LabelSelector): string[][] {
  return [
    ...Object.entries(matchLabels ?? {}).map(([key, value]) => [`${key}=${value}`]),
    ...(matchExpressions ?? []).flatMap(({ key, operator, values }) => {
      if (operator === 'In') return [Array.from(new Set(values), (value) => `${key}=${value}`)];
      return operator === 'Exists' ? [[key]] : [];
    }),
  ];
}
