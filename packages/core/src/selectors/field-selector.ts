import type { Selection } from '../client/kube-client.ts';
import { KubeError } from '../errors/kube-error.ts';
import { quote } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import type { Resource } from '../objects/resource.ts';
import { type SelectableField, selectableFields } from './selectable-fields.ts';

export interface FieldTerm {
  readonly field: string;
  readonly value: string;
  /** False for `!=`. */
  readonly equal: boolean;
  /** The field's value in an object, as the server compares it. An index can be built on this. */
  readonly read: (object: object) => string;
}

export interface FieldSelector {
  readonly terms: readonly FieldTerm[];
  readonly matches: (object: object) => boolean;
}

const TERMS = /(?:\\.?|[^\\,])+/gs;
const TERM = /^([\w.-]+)(!=|==?)((?:\\[\\,=]|[^\\=])*)$/s;

/**
 * Evaluates a field selector in memory, as the server does. A built-in kind has a fixed set of fields, and any
 * other is refused with a 400. For a custom resource, every path to a string, number or boolean is a field.
 */
export function parseFieldSelector(
  resource: Resource,
  selector: Selection['fieldSelector'] = '',
): FieldSelector {
  const parsed =
    typeof selector === 'string'
      ? (selector.match(TERMS) ?? []).map(parseTerm)
      : Object.entries(selector).map(([field, value]) => ({ field, value, equal: true }));
  const known = parsed.length > 0 ? selectableFields(resource) : undefined;
  const terms = parsed.map((term) => {
    const source = known ? known.get(term.field) : { paths: [term.field], unset: '' };
    if (source) return { ...term, read: readerOf(source) };
    throw new KubeError({
      code: 400,
      message: `field label not supported: ${quote(term.field)}. A ${resource.kind} can be selected by ${[...(known?.keys() ?? [])].join(', ')}.`,
    });
  });
  return {
    terms,
    matches: (object) => terms.every(({ read, value, equal }) => (read(object) === value) === equal),
  };
}

function parseTerm(term: string): Omit<FieldTerm, 'read'> {
  const [, field, operator, value = ''] = TERM.exec(term) ?? [];
  if (!field)
    throw new TypeError(`fieldSelector must look like "spec.nodeName=a", but holds ${quote(term)}.`);
  return { field, value: value.replace(/\\(.)/gs, '$1'), equal: operator !== '!=' };
}

function readerOf({ paths, unset }: SelectableField): FieldTerm['read'] {
  const routes = paths.map((path) => path.split('.'));
  return (object) => {
    for (const route of routes) {
      let value: unknown = object;
      for (const step of route)
        value = isRecord(value) && Object.hasOwn(value, step) ? value[step] : undefined;
      if (typeof value === 'number' || typeof value === 'boolean') return String(value);
      if (typeof value === 'string' && value !== '') return value;
    }
    return unset;
  };
}
