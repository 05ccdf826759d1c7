import { KubeError } from '@keelson/core';
import { isSameJson } from '@keelson/core/toolkit';
import { compareFields } from '../../fields/compare-fields.ts';
import { differenceOf, intersectionOf, pathsIn, unionOf } from '../../fields/field-set.ts';
import {
  type Author,
  entriesOf,
  isBy,
  newEntry,
  owning,
  ownershipOf,
  UNKNOWN_MANAGER,
} from '../../fields/managed-fields.ts';
import { mergeManifest } from '../../fields/merge-manifest.ts';
import { withStringDataFolded } from '../../string-data.ts';
import { recordAt, textAt, type Wire, withFields, withMetadata } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';

/** What an apply makes of an object, as if it were forced. */
export function applied(action: DryRunAction, current: Wire): Wire {
  const ownership = ownershipOf(entriesOf(current), (entry) => isBy(entry, authorOf(action)));
  return mergeManifest(action.resource, current, manifestOf(action), { ...ownership, dropsUnowned: true });
}

/**
 * `after` with the `managedFields` that a server would give it, and the error with which it would refuse an apply
 * that changes another manager's fields.
 */
export function withOwners(
  action: DryRunAction,
  before: Wire,
  after: Wire,
): { after: Wire; conflict?: KubeError } {
  const { resource, subresource, force } = action;
  const author = authorOf(action);
  const isApply = author.operation === 'Apply';
  if (!isApply && isSameJson(before, after)) return { after };
  const { present, changed } = compareFields(resource, before, after);
  const recorded = entriesOf(after);
  const entries =
    recorded.length > 0
      ? recorded
      : newEntry(
          resource,
          { manager: UNKNOWN_MANAGER, operation: 'Update' },
          compareFields(resource, before, before).present,
        );
  const { mine } = ownershipOf(entries, (entry) => isBy(entry, author));
  const written = isApply
    ? compareFields(resource, before, storedPartOf(action)).named
    : unionOf([intersectionOf(mine, present), changed]);
  const managedFields = entries.flatMap((entry) =>
    owning(
      entry,
      isBy(entry, author)
        ? written
        : intersectionOf(differenceOf(recordAt(entry, 'fieldsV1'), changed), present),
    ),
  );
  if (!mine) managedFields.push(...newEntry(resource, author, written));
  const result = {
    after: withMetadata(after, { managedFields: managedFields.length > 0 ? managedFields : undefined }),
  };
  if (!isApply || force) return result;

  // A seeded object says nothing of who wrote it, so its fields are nobody's to defend.
  const rivals = entries.filter((entry) => !isBy(entry, author) && entry['manager'] !== UNKNOWN_MANAGER);
  const causes = rivals.flatMap((entry) => {
    const using = entry['operation'] === 'Update' ? ` using ${textAt(entry, 'apiVersion') ?? ''}` : '';
    const through = textAt(entry, 'subresource');
    const message = `conflict with ${JSON.stringify(entry['manager'])}${through ? ` with subresource "${through}"` : ''}${using}`;
    return pathsIn(intersectionOf(recordAt(entry, 'fieldsV1'), changed)).map((field) => ({
      reason: 'FieldManagerConflict',
      message,
      field,
    }));
  });
  if (causes.length === 0 || subresource === 'scale') return result;
  const list = causes.map(({ message, field }) => `${message}: ${field}`).join(', ');
  const message = `Apply failed with ${causes.length} conflict${causes.length > 1 ? 's' : ''}: ${list}`;
  return { ...result, conflict: new KubeError({ code: 409, message, details: { causes } }) };
}

function authorOf({ patch, fieldManager = 'keelson', subresource }: DryRunAction): Author {
  return { manager: fieldManager, operation: patch?.type === 'apply' ? 'Apply' : 'Update', subresource };
}

function manifestOf({ resource, patch }: DryRunAction): Wire {
  return withStringDataFolded(resource, recordAt(patch?.body));
}

function storedPartOf(action: DryRunAction): Wire {
  const { status, ...rest } = manifestOf(action);
  return action.subresource === 'status' ? withFields({}, { status }) : rest;
}
