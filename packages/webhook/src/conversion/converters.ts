import { defineResource, fromWire, groupOf, type KubeObject, type Resource, toWire } from '@keelson/core';
import { checkChoice, isRecord, quote } from '@keelson/core/toolkit';
import { type Call, HandlerMisuse, isThenable } from '../serving/call.ts';
import type { Fields } from './losses.ts';

/**
 * Top-level fields that a result leaves out, such as `metadata` and `status`, are carried over. Of `metadata`, only
 * labels and annotations can change.
 */
type Convert<From, To> = (object: From, context: { signal: AbortSignal }) => To | Promise<To>;

export type VersionName<R> = R extends { versions: infer Versions } ? keyof Versions & string : string;

type ObjectIn<R, Name> = R extends { versions: infer Versions extends Record<string, Resource> }
  ? NonNullable<Versions[Name & string]['objectType']>
  : KubeObject;

/** A converter for each version but the hub. They are typed if the resource is from `defineCustomResource`. */
export type HubConverters<R extends Resource, Hub extends string> = {
  [Name in Exclude<VersionName<R>, Hub>]: {
    toHub: Convert<ObjectIn<R, Name>, ObjectIn<R, Hub>>;
    fromHub: Convert<ObjectIn<R, Hub>, ObjectIn<R, Name>>;
  };
};

/** A converter for each version but the stored one, which is the hub. */
export type Converters<R extends Resource> = {
  [Name in Exclude<VersionName<R>, R extends { definition: { storage: infer Storage } } ? Storage : never>]: {
    toStorage: Convert<ObjectIn<R, Name>, NonNullable<R['objectType']>>;
    fromStorage: Convert<NonNullable<R['objectType']>, ObjectIn<R, Name>>;
  };
};

export function versionOf(apiVersion: unknown): string {
  return String(apiVersion).replace(/.*\//, '');
}

/** A user's converters for one kind. */
export class KindConverters {
  readonly resource: Resource;
  readonly group: string;
  readonly hub: string;
  readonly #methods: [toHub: string, fromHub: string];
  readonly #spokes = new Map<string, Record<string, Convert<KubeObject, unknown>>>();

  constructor(given: Resource & { versions?: object }, converters: object, hub: string | undefined) {
    if (!isRecord(given) || !isRecord(converters)) {
      throw new TypeError(
        "convert needs a resource, converters such as { v1alpha1: { toHub, fromHub } }, and { hub: 'v1' }.",
      );
    }
    this.resource = defineResource(given);
    const { apiVersion, kind } = this.resource;
    this.group = groupOf(apiVersion);
    if (given.versions) checkChoice('hub', hub, Object.keys(given.versions));
    this.hub = hub ?? versionOf(apiVersion);
    this.#methods = hub === undefined ? ['toStorage', 'fromStorage'] : ['toHub', 'fromHub'];
    const others = Object.keys(given.versions ?? converters).filter((name) => name !== this.hub);
    const stray = Object.keys(converters).find((name) => !others.includes(name));
    if (stray !== undefined) {
      throw new TypeError(
        `${quote(stray)} is the hub of ${kind}, or not a version of it. Remove its converter, or pass another { hub }.`,
      );
    }
    for (const name of others) {
      const spoke = converters[name] as Record<string, Convert<KubeObject, unknown>>;
      if (this.#methods.some((method) => typeof spoke?.[method] !== 'function')) {
        throw new TypeError(
          `Version ${name} of ${kind} needs a converter: { ${this.#methods.join(', ')} }${hub ? '' : ', or { toHub, fromHub } with the option { hub }'}.`,
        );
      }
      this.#spokes.set(name, spoke);
    }
  }

  /** Runs one converter, to or from the hub. */
  async step(object: Fields, version: string, call: Call): Promise<Fields> {
    const { resource } = this;
    const [name, method] =
      version === this.hub
        ? [versionOf(object['apiVersion']), this.#methods[0]]
        : [version, this.#methods[1]];
    const spoke = this.#spokes.get(name);
    if (!spoke) throw new HandlerMisuse(`There is no converter for ${resource.kind} ${quote(name)}.`);
    let result: unknown;
    try {
      result = spoke[method]?.(fromWire(resource, object), call);
      if (isThenable(result)) result = await call.limit(result);
    } catch (error) {
      // Server-side apply also converts copies from which it has removed one manager's fields, often the whole spec.
      // A converter is typed to expect a spec. With none there is nothing to lose, so the copy is carried over.
      if (!(error instanceof TypeError) || object['spec'] !== undefined) throw error;
      result = {};
    }
    if (!isRecord(result)) throw new HandlerMisuse(`${method} of ${name} must return the converted object.`);
    const wire = toWire(resource, result);
    const metadata = object['metadata'] as KubeObject['metadata'];
    const { labels, annotations } = { ...metadata, ...(wire['metadata'] as object) };
    return {
      ...Object.fromEntries(Object.entries(object).filter(([field]) => !Object.hasOwn(result, field))),
      ...wire,
      apiVersion: `${this.group}/${version}`,
      kind: resource.kind,
      metadata: { ...metadata, labels, annotations },
    };
  }
}
