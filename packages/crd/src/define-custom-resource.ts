import { defineResource, type KubeObject, type Resource } from '@keelson/core';
import { isRecord, printable, quote } from '@keelson/core/toolkit';
import type { Condition } from './conditions.ts';
import { checkDefinition, type ResourceDefinition, type VersionDefinition } from './definition.ts';
import { type Schema, validate } from './schema/standard-schema.ts';

/** What a schema takes (`input`) or gives (`output`). */
export type SchemaType<S, Side extends 'input' | 'output'> = S extends Schema
  ? NonNullable<S['~standard']['types']>[Side]
  : unknown;

/** An object of one version, as it is written (`input`) or read (`output`). */
export type CustomObject<V extends VersionDefinition, Side extends 'input' | 'output'> = KubeObject &
  ([Side, object] extends ['input', SchemaType<V['spec'], Side>]
    ? { spec?: SchemaType<V['spec'], Side> | undefined }
    : { spec: SchemaType<V['spec'], Side> }) &
  (V extends { status: Schema } | { conditions: true }
    ? {
        status?:
          | (SchemaType<V['status'], Side> &
              (V extends { conditions: true } ? { conditions?: Condition[] | undefined } : unknown))
          | undefined;
      }
    : unknown);

/** One version of a custom resource. `T` is what you read, and `Input` what you may write. */
export interface VersionResource<
  T extends KubeObject = KubeObject,
  Input = T,
  Namespaced extends boolean = boolean,
> extends Resource<T> {
  readonly namespaced: Namespaced;
  /** Carries `Input` for the compiler. It is never set. */
  readonly inputType?: Input;
  /**
   * Checks an object against the schemas and returns a copy with its defaults, with no cluster. It does not
   * evaluate CEL rules or list keys. Throws a `TypeError` that lists the problems.
   */
  parse(object: Input): T;
}

/** The storage version of a custom resource, with the other versions and the definition. */
export interface CustomResource<
  Versions extends Record<keyof Versions, VersionDefinition>,
  Storage extends keyof Versions,
  Namespaced extends boolean = boolean,
> extends VersionResource<
  CustomObject<Versions[Storage], 'output'>,
  CustomObject<Versions[Storage], 'input'>,
  Namespaced
> {
  /** A resource for each version, such as `Websites.versions.v1alpha1`. */
  readonly versions: {
    readonly [Name in keyof Versions]: VersionResource<
      CustomObject<Versions[Name], 'output'>,
      CustomObject<Versions[Name], 'input'>,
      Namespaced
    >;
  };
  readonly definition: ResourceDefinition & { storage: Storage };
}

/** The type of the objects that you read: `type Website = ObjectOf<typeof Websites>`. */
export type ObjectOf<R extends Resource> = NonNullable<R['objectType']>;

/**
 * Describes a custom resource by its schemas. The result is a `Resource` for the storage version, with its types
 * inferred. Pass it to `crdFor` or `installCrd` for the CRD.
 *
 * @example
 * const Websites = defineCustomResource({
 *   group: 'example.com',
 *   kind: 'Website',
 *   plural: 'websites',
 *   versions: { v1: { spec: z.object({ image: z.string(), replicas: z.int().default(1) }), conditions: true } },
 * });
 */
export function defineCustomResource<
  const Versions extends Record<keyof Versions, VersionDefinition>,
  Storage extends keyof Versions & string = keyof Versions & string,
  Namespaced extends boolean = true,
>(
  definition: ResourceDefinition<Versions, Storage, Namespaced>,
): CustomResource<Versions, Storage, NoInfer<Namespaced>> {
  const storage = checkDefinition(definition);
  const { group, kind, plural, namespaced = true } = definition;
  const versions = Object.fromEntries(
    Object.entries<VersionDefinition>(definition.versions).map(([name, version]) => {
      const resource = defineResource({ apiVersion: `${group}/${name}`, kind, plural, namespaced });
      return [
        name,
        Object.freeze({ ...resource, parse: (object: unknown) => parse(resource, version, object) }),
      ];
    }),
  );
  return Object.freeze({
    ...versions[storage],
    versions: Object.freeze(versions),
    definition: { ...definition, storage },
  }) as unknown as CustomResource<Versions, Storage, Namespaced>;
}

function parse({ apiVersion, kind }: Resource, version: VersionDefinition, object: unknown): KubeObject {
  if (!isRecord(object)) throw new TypeError(`Expected a ${kind} object, but got ${quote(object)}.`);
  const spec = validate(version.spec, object['spec'] ?? {}, 'spec');
  const parsed: Record<string, unknown> = { apiVersion, kind, ...object, spec: spec.value };
  const { problems } = spec;
  if (version.status && isRecord(object['status'])) {
    const { conditions } = object['status'];
    const status = validate(version.status, object['status'], 'status');
    problems.push(...status.problems);
    parsed['status'] = {
      ...(status.value as object),
      ...(version.conditions && conditions ? { conditions } : {}),
    };
  }
  if (problems.length > 0) throw new TypeError(printable(`The ${kind} is invalid: ${problems.join('; ')}.`));
  return parsed;
}
