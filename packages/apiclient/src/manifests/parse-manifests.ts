import type { KubeObject } from '@keelson/core';
import { isRecord, messageOf, parseYaml } from '@keelson/core/toolkit';

/** An object as it was written: timestamps are still strings. */
export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
  [field: string]: unknown;
}

/** Parses the bytes of one file. JSON is read as the YAML that it is. */
export async function parseManifests(bytes: Uint8Array, file: string): Promise<Manifest[]> {
  const documents = await parseYaml(bytes).catch((error: unknown) => {
    throw new SyntaxError(`${file}, ${messageOf(error)}.`);
  });
  return documents.flatMap(({ value, line }) =>
    value == null ? [] : unwrapLists(value, `${file}, line ${line}`),
  );
}

/** The objects in an array, a `List` or a typed list such as `PodList`, or else the object itself. */
export function unwrapLists(value: unknown, place: string): Manifest[] {
  if (Array.isArray(value)) return value.flatMap((item) => unwrapLists(item, place));
  if (!isRecord(value) || typeof value['apiVersion'] !== 'string' || typeof value['kind'] !== 'string') {
    throw new TypeError(`${place}: expected a Kubernetes object, with apiVersion and kind.`);
  }
  const { apiVersion, kind, items } = value;
  const isList = kind === 'List' || (kind.endsWith('List') && items !== undefined);
  if (!isList) return [value as Manifest];
  // The server leaves these two out of the items of a typed list.
  const type = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return [items ?? []]
    .flat()
    .flatMap((item) => unwrapLists(isRecord(item) ? { ...type, ...item } : item, place));
}
