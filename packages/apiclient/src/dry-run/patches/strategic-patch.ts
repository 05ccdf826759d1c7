import type { Resource } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import { knownListKey } from '../../fields/place.ts';
import { valueAt, type Wire } from '../../wire.ts';
import { mergeFields } from './merge-patch.ts';
import { NeedsServer } from './needs-server.ts';

const REPLACED_LIST =
  /^spec\.(taints|(.+\.)?(tolerations|(containers|initContainers)\.(command|args|envFrom)))$/;

/** Applies a strategic merge patch. Throws `NeedsServer` for a list or a directive that it does not know. */
export function strategicPatch(resource: Resource, object: Wire, body: Wire): Wire {
  function merge(current: unknown, patch: unknown, path: string): unknown {
    if (Array.isArray(patch)) return mergeList(Array.isArray(current) ? current : [], patch, path);
    if (!isRecord(patch)) return patch;
    const directive = Object.keys(patch).find((key) => key.startsWith('$'));
    if (directive) throw new NeedsServer(`the strategic patch uses ${quote(directive)}`);
    // The one map that is replaced whole.
    const isAtomic = resource.kind === 'PodDisruptionBudget' && path === 'spec.selector';
    return mergeFields(isAtomic ? {} : current, patch, (old, value, key) =>
      merge(old, value, path ? `${path}.${key}` : key),
    );
  }

  function mergeList(current: unknown[], patch: unknown[], path: string): unknown[] {
    const listKey = knownListKey(resource, path);
    if (!listKey && current.length > 0 && !REPLACED_LIST.test(path)) {
      throw new NeedsServer(`only the server's schema says how ${quote(path)} merges`);
    }
    if (!listKey) return patch.map((entry) => merge(undefined, entry, path));
    // Unlike an apply, it knows a port by its number alone.
    const idOf = (entry: unknown): unknown => valueAt(entry, ...listKey.slice(0, 1));
    const untouched = new Map(current.map((entry) => [idOf(entry), entry]));
    const isUnique = untouched.size === current.length && new Set(patch.map(idOf)).size === patch.length;
    if (!isUnique || patch.some((entry) => idOf(entry) === undefined)) {
      throw new NeedsServer(`entries of ${quote(path)} lack their key or share it`);
    }
    const positions = new Map(current.map((entry, index) => [idOf(entry), index]));
    const touched = patch.flatMap((entry) => {
      const old = untouched.get(idOf(entry));
      untouched.delete(idOf(entry));
      return valueAt(entry, '$patch') === 'delete' ? [] : [merge(old, entry, path)];
    });
    return interleave([...untouched.values()], touched, (entry) => positions.get(idOf(entry)) ?? -1);
  }

  return merge(object, body, '') as Wire;
}

/** The server's order: patched entries keep the patch's, and an untouched one stays before those that it preceded. */
function interleave(
  untouched: unknown[],
  touched: unknown[],
  positionOf: (entry: unknown) => number,
): unknown[] {
  const merged: unknown[] = [];
  let next = 0;
  for (const entry of touched) {
    while (next < untouched.length && positionOf(untouched[next]) < positionOf(entry))
      merged.push(untouched[next++]);
    merged.push(entry);
  }
  return [...merged, ...untouched.slice(next)];
}
