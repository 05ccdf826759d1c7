import { isRecord } from '@keelson/core/toolkit';
import type { Kind } from '../identity.ts';
import { listAt, recordAt, textAt, type Wire } from '../wire.ts';
import { type FieldSet, unionOf } from './field-set.ts';

/** The server's name for the writers of an object that had no `managedFields`. */
export const UNKNOWN_MANAGER = 'before-first-apply';

/** What tells an entry of `managedFields` from the others. */
export interface Author {
  manager: string;
  operation: 'Apply' | 'Update';
  subresource?: string | undefined;
}

export function entriesOf(object: Wire): Wire[] {
  return listAt(object, 'metadata', 'managedFields').filter(isRecord);
}

export function isBy(entry: Wire, { manager, operation, subresource }: Author): boolean {
  return (
    entry['manager'] === manager &&
    entry['operation'] === operation &&
    textAt(entry, 'subresource') === subresource
  );
}

/** All that these entries own. */
export function ownedBy(entries: readonly Wire[]): FieldSet {
  return unionOf(entries.map((entry) => recordAt(entry, 'fieldsV1')));
}

/** The fields that a manager has applied, if any. */
export function appliedFieldsOf(object: Wire, manager: string): FieldSet {
  const entry = entriesOf(object).find((one) => isBy(one, { manager, operation: 'Apply' }));
  return entry && recordAt(entry, 'fieldsV1');
}

/** The entry with these fields in place of its own, or no entry if there are none. */
export function owning(entry: Wire, fieldsV1: FieldSet): Wire[] {
  return fieldsV1 && Object.keys(fieldsV1).length > 0 ? [{ ...entry, fieldsV1 }] : [];
}

export function newEntry(
  { apiVersion }: Kind,
  { manager, operation, subresource }: Author,
  fields: FieldSet,
): Wire[] {
  const entry = {
    manager,
    operation,
    apiVersion,
    fieldsType: 'FieldsV1',
    ...(subresource && { subresource }),
  };
  return owning(entry, fields);
}

/** Who owns the fields of an object, as one writer sees it. */
export interface Ownership {
  mine: FieldSet;
  others: FieldSet;
}

export function ownershipOf(entries: readonly Wire[], isMine: (entry: Wire) => boolean): Ownership {
  return {
    mine: ownedBy(entries.filter(isMine)),
    others: ownedBy(entries.filter((entry) => !isMine(entry))),
  };
}
