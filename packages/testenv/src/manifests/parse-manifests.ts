import type { KubeObject } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import {
  constructFromEvents,
  CORE_SCHEMA,
  defineScalarTag,
  type Event,
  EVENT_ID,
  intCoreTag,
  mergeTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';

/** An object as it was written: timestamps are still strings. */
export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
  [field: string]: unknown;
}

// kubectl reads `defaultMode: 0644` as octal. YAML 1.2 would silently read it as decimal 644.
const INTEGER = defineScalarTag(intCoreTag.tagName, {
  ...intCoreTag,
  resolve: (text, ...rest) =>
    /^0[0-7]+$/.test(text) ? parseInt(text, 8) : intCoreTag.resolve(text, ...rest),
});
const SCHEMA = CORE_SCHEMA.withTags(mergeTag, INTEGER);
const MAX_DEPTH = 1000;
// Aliases may repeat much of a document, but not multiply it without bound.
const MAX_VALUES_FROM_ALIASES = 1_000_000;

/** Parses the bytes of one file. JSON is read as the YAML that it is. */
export function parseManifests(bytes: Uint8Array, file: string): Manifest[] {
  const source = separateJsonObjects(decode(bytes, file));
  const lineAt = countLines(source);
  try {
    return splitDocuments(parseEvents(source, { maxDepth: MAX_DEPTH })).flatMap((events) => {
      const [value] = constructFromEvents(events, {
        source,
        schema: SCHEMA,
        maxTotalMergeKeys: MAX_VALUES_FROM_ALIASES,
      });
      if (value == null) return [];
      const root = events[1] as { start?: number; valueStart?: number };
      const place = `${file}, line ${lineAt(root.start ?? root.valueStart ?? 0)}`;
      if (hasMoreValues(value, events.length + MAX_VALUES_FROM_ALIASES)) {
        throw new SyntaxError(`${place}: its aliases expand to more than ${MAX_VALUES_FROM_ALIASES} values.`);
      }
      return unwrapLists(value, place);
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // Neither the message nor the cause: they quote the lines, and those may be a Secret's.
    const [complaint] = error.reason.split(/: | ["!]/);
    // oxlint-disable-next-line preserve-caught-error
    throw new SyntaxError(
      `${file}, line ${(error.mark?.line ?? 0) + 1}: not valid YAML or JSON (${complaint}).`,
    );
  }
}

function splitDocuments(events: readonly Event[]): Event[][] {
  const documents: Event[][] = [];
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) documents.push([]);
    documents.at(-1)?.push(event);
  }
  return documents;
}

/** Gives the line of each offset. The offsets must come in order. */
function countLines(source: string): (offset: number) => number {
  let [line, counted] = [1, 0];
  return (offset) => {
    for (; counted < offset; counted++) if (source[counted] === '\n') line++;
    return line;
  };
}

function hasMoreValues(root: unknown, limit: number): boolean {
  const values = [root];
  for (const value of values) {
    if (values.length > limit) return true;
    if (typeof value === 'object' && value !== null)
      for (const child of Object.values(value)) values.push(child);
  }
  return false;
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

/** `jq` and `kubectl -o json` can print several objects in a row, which YAML reads only with a marker before each. */
function separateJsonObjects(text: string): string {
  return /^\s*\{/.test(text) ? text.replace(/\}([ \t\n]*\n)\{/g, '}$1--- {') : text;
}

function decode(bytes: Uint8Array, file: string): string {
  // Windows PowerShell writes UTF-16 when output is redirected.
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true })
      .decode(bytes)
      .replace(/\r\n?/g, '\n')
      .replace(/^\uFEFF/gm, '');
  } catch (cause) {
    throw new SyntaxError(`${file} is not UTF-8 or UTF-16 text. Save it as UTF-8.`, { cause });
  }
}
