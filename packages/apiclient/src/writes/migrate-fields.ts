import { Secrets } from '@keelson/core';
import { entriesOf, unionOf } from '../field-set.ts';
import { isSameKind, type Kind } from '../identity.ts';
import { listAt, recordAt, type Wire, withFields } from '../wire.ts';

/**
 * The `managedFields` with which an apply removes what this manager wrote in another way before, or `undefined`
 * if they are right as they are.
 */
export function migratedManagedFields(
  kind: Kind,
  live: Wire,
  desired: Wire,
  manager: string,
): unknown[] | undefined {
  const all = listAt(live, 'metadata', 'managedFields');
  const [applied] = entriesOf(live, manager, 'Apply');
  if (applied) {
    const { 'f:stringData': stringData, ...others } = recordAt(applied, 'fieldsV1');
    if (!stringData || !isSameKind(kind, Secrets)) return undefined;
    const fieldsV1 = unionOf([others, { 'f:data': stringData }]);
    return all.map((entry) => (entry === applied ? { ...applied, fieldsV1 } : entry));
  }
  // Only the first apply migrates. Later updates are a deliberate second way of writing, and keep their fields.
  const updates = entriesOf(live, manager, 'Update');
  const updated = updates.find(({ apiVersion }) => apiVersion === kind.apiVersion) ?? updates[0];
  if (!updated) return undefined;
  const { moved, staying } = split(recordAt(updated, 'fieldsV1'), hasContent(desired));
  if (Object.keys(moved).length === 0) return undefined;
  return [
    ...all.filter((entry) => entry !== updated),
    { ...updated, fieldsV1: staying },
    { ...updated, operation: 'Apply', fieldsV1: moved },
  ];
}

/** Finalizers, owners and status stay: a controller writes them beside its manifests, and must not lose them. */
function split(fields: Wire, movesContent: boolean): { moved: Wire; staying: Wire } {
  const { 'f:metadata': metadata, 'f:status': status, ...content } = fields;
  const { 'f:labels': labels, 'f:annotations': annotations, ...otherMetadata } = recordAt(metadata);
  const movedMetadata = withFields({}, { 'f:labels': labels, 'f:annotations': annotations });
  return {
    moved: withFields(movesContent ? content : {}, { 'f:metadata': unlessEmpty(movedMetadata) }),
    staying: withFields(movesContent ? {} : content, {
      'f:metadata': unlessEmpty(otherMetadata),
      'f:status': status,
    }),
  };
}

/** An apply of metadata alone says nothing about the rest of the object. */
function hasContent(desired: Wire): boolean {
  return Object.keys(desired).some((field) => !['apiVersion', 'kind', 'metadata', 'status'].includes(field));
}

function unlessEmpty(fields: Wire): Wire | undefined {
  return Object.keys(fields).length > 0 ? fields : undefined;
}
