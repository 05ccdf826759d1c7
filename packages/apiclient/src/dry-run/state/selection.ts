import { parseSelector } from '@keelson/core';
import { messageOf, parseFieldSelector } from '@keelson/core/toolkit';
import { recordAt, textAt, type Wire } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import { badRequest } from '../api-errors.ts';

/** Tells whether an object falls under an action's namespace and selectors. */
export function selectionOf({
  resource,
  namespace,
  labelSelector = '',
  fieldSelector = '',
}: DryRunAction): (object: Wire) => boolean {
  const labels = parseSelector(labelSelector);
  let fields: ReturnType<typeof parseFieldSelector>;
  try {
    fields = parseFieldSelector(resource, fieldSelector);
  } catch (error) {
    throw badRequest(messageOf(error));
  }
  return (object) =>
    (namespace === undefined || textAt(object, 'metadata', 'namespace') === namespace) &&
    labels.matches(recordAt(object, 'metadata', 'labels') as Record<string, string>) &&
    fields.matches(object);
}
