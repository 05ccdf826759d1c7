import { nodeCrypto } from '@keelson/core/toolkit';
import { extract } from '../fields/field-set.ts';
import { appliedFieldsOf } from '../fields/managed-fields.ts';
import { serverMetadataOf, textAt, type Wire, withFields, withMetadata } from '../wire.ts';

const MAX_CHILDREN = 100_000;
const MAX_FIELD_SETS = 1000;

interface Applied {
  /** The fields that the manager owns, as the server reported them. A mock may report none. */
  fields: Wire | undefined;
  digest: string;
}

/**
 * Remembers what the server made of each child's last apply. Comparing a manifest with a stored object cannot tell
 * drift from defaults, respelled quantities and webhooks. Comparing two stored objects can.
 */
export class AppliedChildren {
  // In order of last use.
  readonly #children = new Map<string, Applied>();
  // Most children of one kind have the same fields, and share one set.
  readonly #fieldSets = new Map<string, Wire>();

  remember(id: string, manager: string, desired: Wire, stored: Wire): void {
    const applied = appliedFieldsOf(stored, manager);
    const fields = applied && this.#shared(applied);
    this.#touch(id, { fields, digest: digestOf(manager, desired, stored, fields) });
  }

  /** Notes that the manager may not prune this version of an object, which a cache cannot show. */
  rememberAsForeign(id: string, manager: string, version: string): void {
    this.#touch(`${id} ${manager}`, { fields: undefined, digest: version });
  }

  isForeign(id: string, manager: string, version: string): boolean {
    return this.#children.get(`${id} ${manager}`)?.digest === version;
  }

  has(id: string): boolean {
    return this.#children.has(id);
  }

  /** True if the same manifest was applied last, and the object still holds the result. */
  isUpToDate(id: string, manager: string, desired: Wire, current: Wire): boolean {
    const applied = this.#children.get(id);
    if (!applied) return false;
    this.#touch(id, applied);
    return applied.digest === digestOf(manager, desired, current, applied.fields);
  }

  forget(id: string): void {
    this.#children.delete(id);
  }

  #touch(id: string, applied: Applied): void {
    this.#children.delete(id);
    this.#children.set(id, applied);
    if (this.#children.size > MAX_CHILDREN) this.forget(this.#children.keys().next().value ?? '');
  }

  #shared(fields: Wire): Wire {
    if (this.#fieldSets.size >= MAX_FIELD_SETS) this.#fieldSets.clear();
    const text = JSON.stringify(fields);
    const shared = this.#fieldSets.get(text) ?? fields;
    this.#fieldSets.set(text, shared);
    return shared;
  }
}

/** A hash, so that no Secret value is kept. */
function digestOf(manager: string, desired: Wire, stored: Wire, fields: Wire | undefined): string {
  const owned = fields
    ? extract(stored, fields)
    : withMetadata(withFields(stored, { status: undefined }), serverMetadataOf({}));
  const text = JSON.stringify([manager, textAt(stored, 'metadata', 'uid'), desired, owned], sortKeys);
  return nodeCrypto().createHash('sha256').update(text).digest('base64');
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
