import type { Resource } from '@keelson/core';
import { compareFields } from '../fields/compare-fields.ts';
import { differenceOf, within } from '../fields/field-set.ts';
import {
  entriesOf,
  isBy,
  newEntry,
  owning,
  type Ownership,
  ownershipOf,
  UNKNOWN_MANAGER,
} from '../fields/managed-fields.ts';
import { mergeManifest } from '../fields/merge-manifest.ts';
import { recordAt, textAt, type Wire, withMetadata } from '../wire.ts';
import { withKeptFields } from './keep.ts';

/** Who writes a manifest. */
interface Writer {
  manager: string;
  /** The name under which its earlier manifests may have been written, along with all its other edits. */
  formerly: string | undefined;
  /** Counts what other managers own as its own. */
  replace: boolean | undefined;
}

// What a program sets beside its manifests. Under its former name, these count as the manifest's only if it names them.
const EDITED_APART = {
  ...fieldsNamed('metadata status secrets imagePullSecrets'),
  'f:spec': {
    ...fieldsNamed('taints unschedulable podCIDR podCIDRs providerID'),
    ...fieldsNamed('storageClassName dataSource dataSourceRef ingressClassName'),
    'f:template': { 'f:metadata': fieldsNamed('annotations') },
  },
};

function fieldsNamed(names: string): Wire {
  return Object.fromEntries(names.split(' ').map((name) => [`f:${name}`, {}]));
}

/** What `createOrUpdate` stores in place of the live object, and who owned what in it. */
export function replacementFor(
  resource: Resource,
  live: Wire,
  manifest: Wire,
  writer: Writer,
): Ownership & { replacement: Wire } {
  const managedFields = claimedFields(resource, live, manifest, writer);
  const ownership = ownershipOf(managedFields ?? entriesOf(live), (entry) =>
    writer.replace
      ? !textAt(entry, 'subresource')
      : isBy(entry, { manager: writer.manager, operation: 'Update' }),
  );
  const merged = withKeptFields(resource, live, mergeManifest(resource, live, manifest, ownership), manifest);
  return { ...ownership, replacement: withMetadata(merged, { managedFields }) };
}

/** The `managedFields` that record the writer's first manifest, or `undefined` if the server will do that. */
function claimedFields(
  resource: Resource,
  live: Wire,
  manifest: Wire,
  { manager, formerly }: Writer,
): Wire[] | undefined {
  const entries = entriesOf(live);
  if (entries.some((entry) => isBy(entry, { manager, operation: 'Update' }))) return undefined;
  const { present: named } = compareFields(resource, live, manifest);
  // The server records no update of an object that was created empty, until it has a first entry.
  if (entries.length === 0) {
    const { present } = compareFields(resource, live, live);
    const first = [
      ...newEntry(resource, { manager: UNKNOWN_MANAGER, operation: 'Update' }, present),
      ...newEntry(resource, { manager, operation: 'Update' }, named),
    ];
    return first.length > 0 ? first : undefined;
  }
  const former = entries.filter(
    (entry) => formerly && isBy(entry, { manager: formerly, operation: 'Update' }),
  );
  if (former.length === 0) return undefined;
  return entries.flatMap((entry) => {
    if (!former.includes(entry)) return [entry];
    const fields = recordAt(entry, 'fieldsV1');
    const staying = differenceOf(within(fields, EDITED_APART), named);
    return [...owning(entry, staying), ...owning({ ...entry, manager }, differenceOf(fields, staying))];
  });
}
