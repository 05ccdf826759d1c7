import type { V1LabelSelector } from '@kubernetes/client-node';
import { parseSelector, type Selector } from '@keelson/core';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { requiredLabels } from '../../facts/required-labels.ts';

export type Labels = Readonly<Record<string, string>>;

export interface Labelled {
  readonly namespace: string;
  readonly labels: Labels;
}

/** The pods of some namespaces that match a label selector. */
export interface PodQuery {
  /** Equal for equal queries. */
  readonly key: string;
  /** Alternative lists of index keys. Every matching pod has a key from each list. */
  readonly anchors: readonly (readonly string[])[];
  matches(pod: Labelled): boolean;
}

/** Some namespaces: their names, or a test for those that are too many to list for each query. */
export type Scope = readonly string[] | { key: string; has: (namespace: string) => boolean };

const EVERY_POD = '*';

/** The keys under which a pod is indexed, so that no query has to read every pod. */
export function indexKeysOf({ namespace, labels }: Labelled): string[] {
  const keys = [EVERY_POD, namespace];
  for (const name in labels) keys.push(`${name}=${labels[name]}`);
  return keys;
}

/** As in the scheduler, a selector that is absent or malformed matches nothing. */
export function readSelector(selector: V1LabelSelector | undefined): Selector {
  try {
    return parseSelector(selector);
  } catch {
    return parseSelector(null);
  }
}

export function queryPods(scope: Scope, selector: V1LabelSelector | undefined): PodQuery {
  const parsed = readSelector(selector);
  const inScope = 'has' in scope ? scope : new Set(scope);
  return {
    key: JSON.stringify([scope, selector]),
    anchors: [...requiredLabels(selector), inScope instanceof Set ? [...inScope] : [EVERY_POD]],
    matches: ({ namespace, labels }) => inScope.has(namespace) && parsed.matches(labels),
  };
}

export function allOf(queries: readonly PodQuery[]): PodQuery {
  return {
    key: queries.map(({ key }) => key).join(),
    anchors: queries.flatMap(({ anchors }) => anchors),
    matches: (pod) => queries.every((query) => query.matches(pod)),
  };
}

/** Finds the pods that match a query. */
export class PodIndex<Pod extends Labelled> {
  readonly #pods = new Map<string, Set<Pod>>();

  add(pod: Pod, keys: readonly string[] = indexKeysOf(pod)): void {
    for (const key of keys) getOrCreate(this.#pods, key, () => new Set()).add(pod);
  }

  delete(pod: Pod, keys: readonly string[]): void {
    for (const key of keys) this.#pods.get(key)?.delete(pod);
  }

  /** The anchor that the fewest pods have. */
  narrowest({ anchors }: PodQuery): readonly string[] {
    const size = (keys: readonly string[]): number =>
      keys.reduce((sum, key) => sum + (this.#pods.get(key)?.size ?? 0), 0);
    return anchors.reduce((best, keys) => (size(keys) < size(best) ? keys : best));
  }

  some(query: PodQuery, test: (pod: Pod) => boolean): boolean {
    for (const key of this.narrowest(query))
      for (const pod of this.#pods.get(key) ?? []) if (test(pod) && query.matches(pod)) return true;
    return false;
  }

  find(query: PodQuery): Pod[] {
    return this.narrowest(query).flatMap((key) =>
      [...(this.#pods.get(key) ?? [])].filter((pod) => query.matches(pod)),
    );
  }
}
