import { randomUUID } from 'node:crypto';

/** What we read of a zod schema. */
export interface ZodSchema {
  _zod: { def: { shape?: Record<string, ZodSchema>; innerType?: ZodSchema; checks?: unknown[] } };
}

interface ZodRegistry {
  _idmap?: Map<unknown, ZodSchema>;
  get(schema: ZodSchema): object | undefined;
}

const ID_PREFIX = 'x-keelson-marked:';
const MARKER_KEY = /^x-keelson-(rule:|immutable)/;

/**
 * zod's `.extend()` returns an object with no metadata and no link to the original. But its registry lists each schema
 * whose metadata has an `id`, so we can find the original by its fields. Not being enumerable, the `id` goes no further.
 */
export function traceable<T extends object>(marker: T): T {
  return Object.defineProperty(marker, 'id', { get: () => ID_PREFIX + randomUUID() });
}

/** The key of a marker that an object lacks, although it was made from an object that has it. */
export function findDroppedMarker(schema: ZodSchema): string | undefined {
  const registry = (globalThis as { __zod_globalRegistry?: ZodRegistry }).__zod_globalRegistry;
  if (!schema._zod.def.shape) return undefined;
  for (const [id, marked] of registry?._idmap ?? []) {
    if (!String(id).startsWith(ID_PREFIX) || !isDerived(schema, marked)) continue;
    const present = registry?.get(schema) ?? {};
    const dropped = Object.keys(registry?.get(marked) ?? {}).find(
      (key) => MARKER_KEY.test(key) && !(key in present),
    );
    if (dropped) return dropped;
  }
  return undefined;
}

function isDerived({ _zod: { def } }: ZodSchema, original: ZodSchema): boolean {
  const [shape = {}, base] = [def.shape, original._zod.def.shape];
  if (!base || def === original._zod.def) return false;
  const [names, baseNames] = [Object.keys(shape), Object.keys(base)];
  const shared = baseNames.filter((name) =>
    [shape[name], shape[name]?._zod.def.innerType].includes(base[name]),
  );
  // `.pick()` and `.omit()` may remove what a rule reads, so only objects that keep every field count.
  if (
    !baseNames.every((name, index) => names[index] === name) ||
    shared.length * 2 < baseNames.length ||
    shared.length === 0
  )
    return false;
  const isPartial = def.checks?.length === 0;
  return (
    isPartial ||
    names.length > baseNames.length ||
    baseNames.some((name) => shape[name] !== base[name] && !shared.includes(name))
  );
}
