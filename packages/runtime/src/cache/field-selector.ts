import { isRecord, quote, type Selection } from '@keelson/core';

const TERMS = /(?:\\.|[^\\,])+/gs;
const TERM = /^([\w.-]+)(!=|==?)(.*)$/s;

/** Evaluates a field selector in memory. Any path to text, a number or a boolean is a field. */
export function fieldMatcher(selector: Selection['fieldSelector'] = ''): (object: object) => boolean {
  const terms =
    typeof selector === 'string'
      ? (selector.match(TERMS) ?? []).map(parseTerm)
      : Object.entries(selector).map(([field, value]) => ({ path: field.split('.'), value, equal: true }));
  return (object) => terms.every(({ path, value, equal }) => holds(object, path, value) === equal);
}

function parseTerm(term: string): { path: string[]; value: string; equal: boolean } {
  const [, field, operator, value = ''] = TERM.exec(term) ?? [];
  if (!field)
    throw new TypeError(`fieldSelector must look like "spec.nodeName=a", but holds ${quote(term)}.`);
  return { path: field.split('.'), value: value.replace(/\\(.)/gs, '$1'), equal: operator !== '!=' };
}

function holds(object: object, path: readonly string[], wanted: string): boolean {
  let value: unknown = object;
  for (const step of path) value = isRecord(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
    return String(value) === wanted;
  }
  // The server leaves out a false as it does an empty text.
  return wanted === '' || (wanted === 'false' && /^(unschedulable|hostNetwork)$/.test(path.at(-1) ?? ''));
}
