import type { KubeObject } from '@keelson/core';
import { isRecord, messageOf } from '@keelson/core/toolkit';
import { LineCounter, parseAllDocuments, type ScalarTag, type Tags } from 'yaml';

/** An object as it was written: times are still text. */
export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
  [field: string]: unknown;
}

// kubectl reads `defaultMode: 0644` as octal. YAML 1.2 would make it 644 without a word.
const OCTAL: ScalarTag = {
  tag: 'tag:yaml.org,2002:int',
  default: true,
  test: /^0[0-7]+$/,
  resolve: (text) => parseInt(text, 8),
};

/** Parses the bytes of one file. JSON is read as the YAML that it is. */
export function parseManifests(bytes: Uint8Array, file: string): Manifest[] {
  const lineCounter = new LineCounter();
  const where = (offset: number): string => `${file}, line ${lineCounter.linePos(offset).line}`;
  const customTags = (tags: Tags): Tags => [OCTAL, ...tags];
  // Not pretty: that would quote the lines, and they may be a Secret's.
  const options = { lineCounter, customTags, prettyErrors: false, merge: true, logLevel: 'error' } as const;
  return parseAllDocuments(separateJsonObjects(decode(bytes, file)), options).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const [complaint] = error.message.split(': ');
      throw new SyntaxError(`${where(error.pos[0])}: not valid YAML or JSON. ${complaint}.`);
    }
    const place = where(document.contents?.range[0] ?? 0);
    let value: unknown;
    try {
      value = document.toJS();
    } catch (cause) {
      throw new SyntaxError(`${place}: ${messageOf(cause)}.`, { cause });
    }
    return value == null ? [] : unwrapLists(value, place);
  });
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
