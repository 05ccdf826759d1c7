import { isRecord, quote } from '@keelson/core/toolkit';
import type { Rule } from './schema/markers.ts';
import { checkSchema, type Schema } from './schema/standard-schema.ts';

/** A column of `kubectl get`. */
export interface Column {
  name: string;
  /** Such as `.spec.replicas`. */
  jsonPath: string;
  /** Default: the type of the field, or `string`. */
  type?: 'string' | 'integer' | 'number' | 'boolean' | 'date' | undefined;
  description?: string | undefined;
  /** Above 0, the column shows only with `-o wide`. */
  priority?: number | undefined;
}

/** One API version of a custom resource. */
export interface VersionDefinition {
  spec: Schema;
  /** Turns on the status subresource. */
  status?: Schema | undefined;
  /** Adds the standard `status.conditions`, and turns on the status subresource. */
  conditions?: boolean | undefined;
  /** An Age column is added unless you have one. */
  columns?: readonly Column[] | undefined;
  /** Turns on the scale subresource. The paths look like `.spec.replicas`. */
  scale?:
    | { specReplicasPath: string; statusReplicasPath: string; labelSelectorPath?: string | undefined }
    | undefined;
  /** CEL rules on the whole object, such as `self.metadata.name.size() <= 40`. */
  rules?: readonly Rule[] | undefined;
  /** Fields for `fieldSelector`, such as `.spec.engine`. Needs Kubernetes 1.31. */
  selectableFields?: readonly string[] | undefined;
  description?: string | undefined;
  /** Default true. */
  served?: boolean | undefined;
  /** The API server warns clients of this version, with your text if you give one. */
  deprecated?: boolean | string | undefined;
}

/** The argument of `defineCustomResource`. */
export interface ResourceDefinition<
  Versions = Readonly<Record<string, VersionDefinition>>,
  Storage = string,
  Namespaced extends boolean = boolean,
> {
  /** A domain, such as `example.com`. */
  group: string;
  kind: string;
  plural: string;
  /** Default true. */
  namespaced?: Namespaced | undefined;
  /** The version that is stored, and that the resource reads and writes. Required with several versions. */
  storage?: Storage | undefined;
  versions: Versions;
  shortNames?: readonly string[] | undefined;
  categories?: readonly string[] | undefined;
}

const LABEL = /^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/;
const OPTIONS = ['group', 'kind', 'plural', 'namespaced', 'storage', 'versions', 'shortNames', 'categories'];
const VERSION_OPTIONS =
  'spec status conditions columns scale rules selectableFields description served deprecated'.split(' ');

/** Returns the name of the storage version. */
export function checkDefinition(definition: ResourceDefinition): string {
  checkKeys('The definition', definition, OPTIONS);
  const { group, versions, storage } = definition;
  if (typeof group !== 'string' || !/^[a-z0-9][a-z0-9-]*(\.[a-z0-9][a-z0-9-]*)+$/.test(group)) {
    throw new TypeError(`group must be a domain such as "example.com", but is ${quote(group)}.`);
  }
  for (const name of [...(definition.shortNames ?? []), ...(definition.categories ?? [])]) {
    if (!LABEL.test(name))
      throw new TypeError(`A short name or category must look like "web", but is ${quote(name)}.`);
  }
  const names = isRecord(versions) ? Object.keys(versions) : [];
  if (names.length === 0) throw new TypeError('versions needs at least one entry, such as { v1: { spec } }.');
  for (const [name, version] of Object.entries(versions)) {
    if (!LABEL.test(name)) {
      throw new TypeError(`${quote(name)} is not a valid version name. Use one such as "v1alpha1".`);
    }
    checkKeys(`versions.${name}`, version, VERSION_OPTIONS);
    checkSchema(`versions.${name}.spec`, version.spec);
    if (version.status !== undefined) checkSchema(`versions.${name}.status`, version.status);
  }
  const stored = storage ?? (names.length === 1 ? names[0] : undefined);
  if (stored === undefined || !names.includes(stored)) {
    throw new TypeError(`storage must be one of ${names.join(', ')}, but is ${quote(storage)}.`);
  }
  return stored;
}

// A misspelt option would otherwise leave a check out of the CRD.
function checkKeys(subject: string, value: unknown, known: readonly string[]): void {
  if (!isRecord(value)) throw new TypeError(`${subject} must be an object, but is ${quote(value)}.`);
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new TypeError(
      `${subject} has the unknown option ${quote(unknown)}. Choose from: ${known.join(', ')}.`,
    );
  }
}
