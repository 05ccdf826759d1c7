import { type KubeObject, parseSelector, type Resource, type SelectorInput } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { Informer, InformerOptions } from './informer.ts';

/** What an entry of `for`, `owns` or `watches` needs. Unlike other options, an existing informer may satisfy it. */
export class WatchNeeds {
  readonly optional: boolean;
  readonly isOwned: boolean;
  readonly labelSelector: SelectorInput | undefined;

  constructor({
    optional = false,
    isOwned = false,
    labelSelector,
  }: Pick<InformerOptions<unknown>, 'optional' | 'labelSelector'> & { isOwned?: boolean }) {
    this.isOwned = isOwned;
    this.optional = optional;
    this.labelSelector = labelSelector;
  }
}

interface Entry {
  informer: Informer<KubeObject>;
  isOptional: boolean;
  /** The selector by which a controller, not the user's own call of `informerFor`, has narrowed it. */
  narrowedBy: string | undefined;
  /** A controller `owns` the kind, so its selector says which objects are children. */
  holdsChildren: boolean;
}

/** One informer for each resource, and one more for its metadata. */
export class SharedInformers {
  readonly #entries = new Map<string, Entry>();
  readonly #create: (resource: Resource, options?: InformerOptions<KubeObject>) => Informer<KubeObject>;

  constructor(create: (resource: Resource, options?: InformerOptions<KubeObject>) => Informer<KubeObject>) {
    this.#create = create;
  }

  use(resource: Resource, options?: InformerOptions<KubeObject>): Entry {
    if (typeof resource?.plural !== 'string') {
      throw new TypeError(`Expected a resource such as Pods, but got ${quote(resource)}.`);
    }
    if (options?.shared === false)
      return {
        informer: this.#create(resource, options),
        isOptional: false,
        narrowedBy: undefined,
        holdsChildren: false,
      };
    const id = `${resource.apiVersion}/${resource.plural}${resource.metadataOnly ? '/metadata' : ''}`;
    const selector = options instanceof WatchNeeds ? textOf(options.labelSelector) : undefined;
    let entry = this.#entries.get(id);
    if (!entry) {
      entry = {
        informer: this.#create(resource, options),
        isOptional: options?.optional === true,
        narrowedBy: selector,
        holdsChildren: false,
      };
      this.#entries.set(id, entry);
    } else if (options instanceof WatchNeeds) {
      checkSatisfied(entry, options.optional, selector);
    } else if (options) {
      throw new Error(
        `The ${resource.kind} informer already exists, so its options cannot be changed. Pass them before anything else uses ${resource.plural}, or call addIndex on it.`,
      );
    }
    if (options instanceof WatchNeeds) entry.holdsChildren ||= options.isOwned;
    return entry;
  }
}

function textOf(selector: SelectorInput | undefined): string | undefined {
  if (selector === null)
    throw new TypeError('labelSelector is null, which matches nothing. Leave it out to match all.');
  return (selector !== undefined && parseSelector(selector).toString()) || undefined;
}

function checkSatisfied(
  { informer, isOptional, narrowedBy }: Entry,
  optional: boolean,
  selector: string | undefined,
): void {
  const { kind, plural } = informer.resource;
  if (optional && !isOptional) {
    throw new Error(
      `The ${kind} informer already exists and is not optional. Set optional: true where ${plural} are first used.`,
    );
  }
  if (narrowedBy !== undefined && narrowedBy !== selector) {
    throw new Error(
      `The shared ${kind} informer holds only ${quote(narrowedBy)}, so this watch would miss changes. ` +
        'Give it the same labelSelector, watch metadataOf(resource), or call informerFor(resource) first to cache them all.',
    );
  }
}
