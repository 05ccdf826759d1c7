import { quote } from '../errors/text.ts';
import { parseSelector } from '../selectors/selector.ts';
import type { Selection } from './kube-client.ts';

// A selector that matches nothing prints as "", which the server would read as "everything".
const MATCHES_NOTHING = 'nothing,!nothing';

export function selectionQuery({
  labelSelector,
  fieldSelector,
}: Selection): Record<string, string | undefined> {
  return {
    labelSelector: labelSelector === undefined ? undefined : labelQuery(labelSelector) || undefined,
    fieldSelector:
      (typeof fieldSelector === 'object' ? fieldQuery(fieldSelector) : fieldSelector) || undefined,
  };
}

function labelQuery(input: Exclude<Selection['labelSelector'], undefined>): string {
  const selector = parseSelector(input);
  return selector.toString() || (selector.matches({}) ? '' : MATCHES_NOTHING);
}

function fieldQuery(fields: Readonly<Record<string, string>>): string {
  return Object.entries(fields)
    .map(([field, value]) => {
      if (!/^[\w.-]+$/.test(field) || typeof value !== 'string') {
        throw new TypeError(
          `fieldSelector must map fields such as "spec.nodeName" to strings; check ${quote(field)}.`,
        );
      }
      return `${field}=${value.replace(/[\\,=]/g, '\\$&')}`;
    })
    .join(',');
}
