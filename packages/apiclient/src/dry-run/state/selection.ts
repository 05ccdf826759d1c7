import { parseSelector, quote } from '@keelson/core';
import { recordAt, textAt, valueAt, type Wire } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import { badRequest } from '../refusals.ts';

// The few selectable fields that are not named by their path.
const PATHS = new Map([
  ['Event:source', 'source.component'],
  ['Job:status.successful', 'status.succeeded'],
]);
const ZERO_VALUES = ['', 'false', '0'];

/** Tells whether an object falls under an action's namespace and selectors. */
export function selectionOf({
  resource,
  namespace,
  labelSelector = '',
  fieldSelector = '',
}: DryRunAction): (object: Wire) => boolean {
  const labels = parseSelector(labelSelector);
  const fields = (fieldSelector.match(/(?:\\.|[^,])+/g) ?? []).map((term) => parseTerm(resource.kind, term));
  return (object) =>
    (namespace === undefined || textAt(object, 'metadata', 'namespace') === namespace) &&
    labels.matches(recordAt(object, 'metadata', 'labels') as Record<string, string>) &&
    fields.every((matches) => matches(object));
}

function parseTerm(kind: string, term: string): (object: Wire) => boolean {
  const [, field = '', operator, escaped = ''] = /^\s*([\w.-]+)\s*(!=|==?)(.*)$/s.exec(term) ?? [];
  if (!operator)
    throw badRequest(`${quote(term)} is no field selector. Write it as "spec.nodeName=worker-1".`);
  const path = (PATHS.get(`${kind}:${field}`) ?? field).split('.');
  const wanted = escaped.replace(/\\(.)/g, '$1');
  // The server leaves out a field that is empty, false or 0, and selects by that value all the same.
  const isText = field.startsWith('metadata.') || field.endsWith('Name');
  const matchesAbsent = isText ? wanted === '' : ZERO_VALUES.includes(wanted);
  return (object) => {
    const value = valueAt(object, ...path) as string | number | boolean | null | undefined;
    return (value == null ? matchesAbsent : String(value) === wanted) === (operator !== '!=');
  };
}
