import {
  type Abortable,
  getIfExists,
  isNotFound,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
} from '@keelson/core';
import { guardedPatch, guardedWrite, type Write } from '@keelson/core/toolkit';
import { identityOf } from '../facts/identity.ts';
import { FIELD_MANAGER } from '../facts/marks.ts';

/** A merge patch, in which `null` removes a field. */
export interface Edit {
  metadata?: {
    labels?: Record<string, string | null>;
    annotations?: Record<string, string | null>;
    ownerReferences?: object[];
  };
  spec?: object;
  /** Sends the edit as a server-side apply by this field manager. */
  applyAs?: string;
}

/**
 * Writes what `decide` asks for, guarded by the UID and resourceVersion that it saw. Resolves to the stored object,
 * or to nothing if it is gone or was replaced.
 */
export async function edit<T extends KubeObject>(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: Resource<T>,
  known: T,
  decide: (current: T) => Edit | undefined,
  { signal, trustUnchanged = true }: Abortable & { trustUnchanged?: boolean },
): Promise<T | undefined> {
  const toWrite = (current: T): Write<T> | undefined => {
    const change = decide(current);
    if (!change) return undefined;
    const { applyAs, ...fields } = change;
    const key = keyOf(current);
    if (!applyAs) {
      const patch = guardedPatch(current, fields);
      return (call) => client.patch(resource, key, patch, { ...call, fieldManager: FIELD_MANAGER });
    }
    const { apiVersion, kind } = resource;
    const { body } = guardedPatch(current, { ...fields, metadata: { ...fields.metadata, ...key } });
    const patch = { type: 'apply', body: { apiVersion, kind, ...body } } as const;
    return (call) => client.patch(resource, key, patch, { ...call, fieldManager: applyAs, force: true });
  };
  try {
    return (await guardedWrite(client, resource, known, toWrite, { signal, trustUnchanged })).object;
  } catch (error) {
    // An admission webhook can answer a write with a 404 too.
    if (!isNotFound(error) || (await getIfExists(client, resource, identityOf(known), { signal })))
      throw error;
    return undefined;
  }
}

/** Several edits of a node as one, or nothing if there are none. Later ones win. */
export function mergeEdits(edits: readonly (Edit | undefined)[]): Edit | undefined {
  const given = edits.filter((one) => one !== undefined);
  if (given.length === 0) return undefined;
  const merge = <Part>(parts: (Part | undefined)[]): Part | undefined =>
    parts.some(Boolean) ? Object.assign({}, ...parts) : undefined;
  const labels = merge(given.map(({ metadata }) => metadata?.labels));
  const annotations = merge(given.map(({ metadata }) => metadata?.annotations));
  const spec = merge(given.map((one) => one.spec));
  return {
    metadata: { ...(labels && { labels }), ...(annotations && { annotations }) },
    ...(spec && { spec }),
  };
}

/** Removes those of the annotations that the object has. */
export function removeAnnotations({ metadata }: KubeObject, ...names: string[]): Edit | undefined {
  const present = names.filter((name) => metadata?.annotations?.[name] !== undefined);
  if (present.length === 0) return undefined;
  return { metadata: { annotations: Object.fromEntries(present.map((name) => [name, null])) } };
}
