import { Secrets } from '@keelson/core';
import { isSameJson } from '@keelson/core/toolkit';
import { differenceOf, unionOf } from '../fields/field-set.ts';
import { appliedFieldsOf, entriesOf, isBy, owning } from '../fields/managed-fields.ts';
import { isSameKind, type Kind } from '../identity.ts';
import { recordAt, valueAt, type Wire } from '../wire.ts';
import { namesOf } from './managers.ts';

const REPLICAS = { 'f:spec': { 'f:replicas': {} } };

/**
 * The `managedFields` with which the next apply removes what its manager applied before and now omits, but not the
 * replicas. `undefined` if they are right as they are.
 */
export function correctedManagedFields(
  kind: Kind,
  live: Wire,
  manifest: Wire,
  manager: string,
): Wire[] | undefined {
  let applied = appliedFieldsOf(live, manager);
  if (!applied) return undefined;
  const { 'f:stringData': stringData, ...others } = applied;
  if (stringData && isSameKind(kind, Secrets)) applied = unionOf([others, { 'f:data': stringData }]);
  // Without an owner they stay, for an autoscaler to take over. Removed, they would fall back to 1.
  const kept =
    valueAt(manifest, 'spec', 'replicas') === undefined ? differenceOf(applied, REPLICAS) : applied;
  const entries = entriesOf(live);
  const corrected = entries.flatMap((entry) => {
    if (isBy(entry, { manager, operation: 'Apply' })) return [{ ...entry, fieldsV1: kept ?? {} }];
    // The server counts a manager's updates and its applies as two managers, and either would hold a shared field.
    const isOwnUpdate = namesOf(manager).some((name) => isBy(entry, { manager: name, operation: 'Update' }));
    return isOwnUpdate ? owning(entry, differenceOf(recordAt(entry, 'fieldsV1'), applied)) : [entry];
  });
  return isSameJson(corrected, entries) ? undefined : corrected;
}
