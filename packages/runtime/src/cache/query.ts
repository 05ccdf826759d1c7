import { type KubeObject, parseSelector, type Resource, type Selection } from '@keelson/core';
import { parseFieldSelector, quote } from '@keelson/core/toolkit';
import type { Index, Store } from './store.ts';

/** Which cached objects a read covers. */
export interface CacheSelection extends Selection {
  /** Only the objects that have an owner with this UID. */
  ownerUid?: string | undefined;
}

/** A part of a selector that an index can answer: `read` must give one of `values`. */
interface Lookup {
  name: string;
  read: (object: KubeObject) => string | undefined;
  values: string[];
}

export interface Query {
  namespace: string | undefined;
  ownerUid: string | undefined;
  lookups: Lookup[];
  /** True if it can match only objects that this selector, in canonical text, matches. If in doubt, false. */
  isWithin(selector: string): boolean;
  matches(object: KubeObject): boolean;
}

// `a=b` and `a in (b,c)` in a selector's canonical text.
const LABEL_LOOKUP = /(?:^|,)([\w./-]+)(?:==?([\w.-]*)(?=,|$)| in \(([\w.,-]*)\))/g;
// Scanning this many objects is too cheap to be worth an index.
const MAX_SCANNED = 200;
const MAX_INDEXES = 16;

export function parseQuery(resource: Resource, selection: CacheSelection): Query {
  const { labelSelector = '', ownerUid } = selection;
  if (selection.namespace === '')
    throw new TypeError('namespace is empty. Leave it out to list all namespaces.');
  const namespace = resource.namespaced ? selection.namespace : undefined;
  const labels = parseSelector(labelSelector);
  const fields = parseFieldSelector(resource, selection.fieldSelector);
  const uncached = resource.metadataOnly && fields.terms.find(({ field }) => !field.startsWith('metadata.'));
  if (uncached) {
    throw new TypeError(
      `Only the metadata of ${resource.plural} is cached, so ${quote(uncached.field)} cannot be selected. List them with the client.`,
    );
  }
  const labelLookups = [...labels.toString().matchAll(LABEL_LOOKUP)].map(
    ([, key = '', value, values = '']) => ({
      key,
      name: `label ${key}`,
      read: ({ metadata }: KubeObject) => metadata?.labels?.[key],
      values: [...new Set((value ?? values).split(','))],
    }),
  );
  const fieldLookups = fields.terms
    .filter(({ equal }) => equal)
    .map(({ field, read, value }) => ({ name: `field ${field}`, read, values: [value] }));
  return {
    namespace,
    ownerUid,
    lookups: [...fieldLookups, ...labelLookups],
    isWithin: (selector) =>
      termsOf(selector).every(
        (term) =>
          termsOf(labels.toString()).includes(term) ||
          labelLookups.some(
            ({ key, values }) =>
              key === /[\w./-]+/.exec(term)?.[0] &&
              values.every((value) => parseSelector(term).matches({ [key]: value })),
          ),
      ),
    matches: (object) =>
      (!namespace || object.metadata?.namespace === namespace) &&
      (ownerUid === undefined ||
        (object.metadata?.ownerReferences ?? []).some(({ uid }) => uid === ownerUid)) &&
      labels.matches(object.metadata?.labels) &&
      fields.matches(object),
  };
}

function termsOf(selector: string): string[] {
  return selector.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];
}

/** Narrows a query to few candidates. It indexes a label or field when a query first asks for it among many. */
export class QueryPlanner<T extends KubeObject> {
  readonly #store: Store<T>;
  readonly #indexes = new Map<string, Promise<Index<T>>>();

  constructor(store: Store<T>) {
    this.#store = store;
  }

  /** Resolves to a function that gives every object that may match. */
  async plan({ namespace, ownerUid, lookups }: Query): Promise<() => T[]> {
    const store = this.#store;
    let best = { count: store.size, find: (): T[] => store.list() };
    const consider = (index: Index<T>, values: string[]): void => {
      const count = values.reduce((sum, value) => sum + index.count(value), 0);
      if (count < best.count) best = { count, find: () => values.flatMap((value) => index.find(value)) };
    };
    if (namespace) consider(store.index('namespace'), [namespace]);
    if (ownerUid !== undefined) consider(store.index('ownerUid'), [ownerUid]);
    for (const lookup of lookups) {
      const index =
        this.#indexes.get(lookup.name) ?? (best.count > MAX_SCANNED ? this.#build(lookup) : undefined);
      if (index) consider(await index, lookup.values);
    }
    return best.find;
  }

  #build({ name, read }: Lookup): Promise<Index<T>> | undefined {
    if (this.#indexes.size >= MAX_INDEXES) return undefined;
    const index = this.#store.buildIndex((object) => {
      const value = read(object);
      return value === undefined ? [] : [value];
    });
    this.#indexes.set(name, index);
    return index;
  }
}
