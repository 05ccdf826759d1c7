import { type KubeObject, type Resource, Secrets } from '@keelson/core';
import { differenceOf, pathsIn } from '../fields/field-set.ts';
import { appliedFieldsOf, entriesOf, ownedBy } from '../fields/managed-fields.ts';
import { isSameKind } from '../identity.ts';
import { defaultManagerOf, isRetaining, namesOf } from '../writes/managers.ts';
import type { Pass } from './pass.ts';

/** True if a child holds data that no later apply could bring back. */
export function holdsRetainedData(
  { client, options: { fieldManager } }: Pass,
  resource: Resource,
  { metadata }: KubeObject,
): boolean {
  const updates = entriesOf({ metadata }).filter((entry) => entry['operation'] === 'Update');
  if (updates.some((entry) => isRetaining(String(entry['manager'])))) return true;
  if (!isSameKind(resource, Secrets)) return false;
  // A password may also come from `createOrMutate`, or from a release whose `createOrRetain` had no name of its own.
  // What another program fills in, such as a token, must not outlive its purpose.
  const names = [fieldManager, defaultManagerOf(client)].flatMap(namesOf);
  const written = ownedBy(updates.filter((entry) => names.includes(String(entry['manager']))));
  const unapplied = differenceOf(written, appliedFieldsOf({ metadata }, fieldManager));
  return pathsIn(unapplied).some((path) => path.startsWith('.data.'));
}
