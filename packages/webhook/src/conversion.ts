import {
  defineResource,
  fromWire,
  groupOf,
  type KubeObject,
  type Logger,
  type Resource,
  toWire,
} from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import { type Call, HandlerMisuse, isThenable } from './serving/call.ts';
import type { Answer, ReviewRequest, Route } from './serving/route.ts';

/**
 * Converts between one version and the storage version. Top-level fields that a result leaves out, such as
 * `metadata` and `status`, are carried over. Of `metadata`, only labels and annotations can change.
 */
export interface Converter<Other, Stored> {
  toStorage(object: Other, context: { signal: AbortSignal }): Stored | Promise<Stored>;
  fromStorage(object: Stored, context: { signal: AbortSignal }): Other | Promise<Other>;
}

/** A converter for each version but the stored one. They are typed if the resource is from `defineCustomResource`. */
export type Converters<R extends Resource> = R extends {
  versions: infer Versions extends Record<string, Resource>;
  definition: { storage: infer Storage };
}
  ? {
      [Name in Exclude<keyof Versions, Storage>]: Converter<
        NonNullable<Versions[Name]['objectType']>,
        NonNullable<R['objectType']>
      >;
    }
  : Record<string, Converter<KubeObject, NonNullable<R['objectType']>>>;

interface Kind {
  resource: Resource;
  /** By `apiVersion`. */
  converters: Map<string, Converter<KubeObject, KubeObject>>;
}

// One review can hold every object of a list.
const MAX_BODY_BYTES = 128 * 2 ** 20;
// The API server waits for 30 s.
const TIMEOUT_MS = 29_000;

/** The conversion webhook of every kind. */
export class ConversionRoute implements Route {
  readonly name = 'convert';
  readonly review: Route['review'] = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview' };
  readonly maxBodyBytes: number = MAX_BODY_BYTES;
  readonly timeoutMs: number = TIMEOUT_MS;
  readonly #kinds = new Map<string, Kind>();

  get crds(): string[] {
    return Array.from(
      this.#kinds.values(),
      ({ resource }) => `${resource.plural}.${groupOf(resource.apiVersion)}`,
    );
  }

  add(given: Resource & { versions?: object }, converters: object): void {
    if (!isRecord(given) || !isRecord(converters)) {
      throw new TypeError(
        'convert needs a resource, and converters such as { v1alpha1: { toStorage, fromStorage } }.',
      );
    }
    const resource = defineResource(given);
    const group = groupOf(resource.apiVersion);
    const key = `${group}/${resource.kind}`;
    if (this.#kinds.has(key))
      throw new Error(`${resource.kind} has converters already. Pass all versions in one call.`);
    const others = Object.keys(given.versions ?? converters).filter(
      (name) => `${group}/${name}` !== resource.apiVersion,
    );
    const stray = Object.keys(converters).find((name) => !others.includes(name));
    if (stray !== undefined) {
      throw new TypeError(
        `${quote(stray)} is the storage version of ${resource.kind}, or not a version of it. Remove its converter.`,
      );
    }
    const entries = others.map((name) => {
      const converter = converters[name] as Converter<KubeObject, KubeObject> | undefined;
      if (typeof converter?.toStorage !== 'function' || typeof converter.fromStorage !== 'function') {
        throw new TypeError(
          `Version ${name} of ${resource.kind} needs a converter: { toStorage, fromStorage }.`,
        );
      }
      return [`${group}/${name}`, converter] as const;
    });
    this.#kinds.set(key, { resource, converters: new Map(entries) });
  }

  answer(
    { uid, objects, desiredAPIVersion }: ReviewRequest,
    call: Call,
    logger: Logger | undefined,
  ): Promise<Answer> | undefined {
    if (typeof desiredAPIVersion !== 'string' || !Array.isArray(objects) || !objects.every(isRecord))
      return undefined;
    const convertAll = async (): Promise<Answer> => {
      const convertedObjects = [];
      for (const object of objects)
        convertedObjects.push(await this.#convert(object, desiredAPIVersion, call));
      return { result: 'converted', response: { uid, convertedObjects, result: { status: 'Success' } } };
    };
    return convertAll().catch((error: unknown) => {
      const { result, message } = call.explain(error, { webhook: this.name, logger });
      return { result, response: { uid, result: { status: 'Failure', message } } };
    });
  }

  async #convert(sent: Record<string, unknown>, desired: string, call: Call): Promise<object> {
    const kind = this.#kinds.get(`${groupOf(desired)}/${String(sent['kind'])}`);
    if (!kind) throw new HandlerMisuse(`There are no converters for ${quote(sent['kind'])}.`);
    if (sent['apiVersion'] === desired) return sent;
    const { resource, converters } = kind;

    async function step(
      object: Record<string, unknown>,
      direction: 'toStorage' | 'fromStorage',
      other: string,
    ): Promise<Record<string, unknown>> {
      if (other === resource.apiVersion) return object;
      const converter = converters.get(other);
      if (!converter) throw new HandlerMisuse(`There is no converter for ${resource.kind} ${quote(other)}.`);
      const result = await runConverter(
        () => converter[direction](fromWire(resource, object), call),
        object,
        call,
      );
      if (!isRecord(result))
        throw new HandlerMisuse(`${direction} of ${other} must return the converted object.`);
      const wire = toWire(resource, result);
      const { labels, annotations } = {
        ...(object['metadata'] as object),
        ...(wire['metadata'] as object),
      } as NonNullable<KubeObject['metadata']>;
      return {
        ...Object.fromEntries(Object.entries(object).filter(([field]) => !Object.hasOwn(result, field))),
        ...wire,
        apiVersion: direction === 'toStorage' ? resource.apiVersion : other,
        kind: resource.kind,
        metadata: { ...(object['metadata'] as object), labels, annotations },
      };
    }

    return step(await step(sent, 'toStorage', String(sent['apiVersion'])), 'fromStorage', desired);
  }
}

async function runConverter(
  convert: () => unknown,
  object: Record<string, unknown>,
  call: Call,
): Promise<unknown> {
  try {
    const returned = convert();
    return isThenable(returned) ? await call.limit(returned) : returned;
  } catch (error) {
    // Server-side apply also converts copies from which it has removed one manager's fields, often the whole spec.
    // A converter is typed to expect a spec. With none there is nothing to lose, so the copy is carried over.
    if (error instanceof TypeError && object['spec'] === undefined) return {};
    throw error;
  }
}
