import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '@keelson/core/toolkit';
import { DROPPED_MARKER, type JsonSchema, MAX_DEPTH, refuse, UNSUPPORTED, VARIANTS } from './json-schema.ts';
import { KUBERNETES_TYPE } from './kubernetes-types.ts';

const RECURSIVE = `it is recursive, or nested more than ${MAX_DEPTH} levels deep. Use an unknown value there`;

/** Reduces one node's references, unions and intersections to a single type. Its children stay as they are. */
export function flatten(
  given: JsonSchema | boolean,
  root: JsonSchema,
  path: string,
  depth: number,
): JsonSchema {
  if (depth > MAX_DEPTH) refuse(path.split('.').slice(0, 6).join('.'), RECURSIVE);
  if (given === true) return {};
  if (given === false) refuse(path, 'it allows no value. Remove the field');
  const problem = given[UNSUPPORTED] ?? given[DROPPED_MARKER];
  if (typeof problem === 'string') refuse(path, problem);
  const inner = (node: JsonSchema): JsonSchema => flatten(node, root, path, depth + 1);
  const { $ref, allOf, anyOf, oneOf, const: constant, [KUBERNETES_TYPE]: builtIn, ...rest } = given;
  let node: JsonSchema = { ...rest, ...(builtIn as JsonSchema | undefined) };
  if (constant !== undefined) node.enum = [constant];
  if (node.enum && !node.type && !node['x-kubernetes-int-or-string']) {
    const values = node.enum;
    delete node.enum;
    node = {
      ...unite(
        values.map((value) => ({ type: typeOfValue(value), enum: [value] })),
        path,
      ),
      ...node,
    };
  } else if (Array.isArray(node.type)) {
    const { type: types, ...others } = node;
    node = {
      ...unite(
        types.map((type) => ({ type })),
        path,
      ),
      ...others,
    };
  }
  if (typeof $ref === 'string') node = overlay(inner(resolve($ref, root, path)), node, path);
  for (const union of [anyOf, oneOf]) {
    if (union) node = overlay(unite(union.map(inner), path), node, path);
  }
  for (const part of allOf ?? []) node = intersect(node, inner(part), path);
  return node;
}

function resolve(reference: string, root: JsonSchema, path: string): JsonSchema {
  const [start, ...steps] = reference.split('/');
  let target: unknown = start === '#' ? root : undefined;
  for (const step of steps) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    target = isRecord(target) && Object.hasOwn(target, key) ? target[key] : undefined;
  }
  return isRecord(target) ? target : refuse(path, `it refers to ${reference}, which is not in the schema`);
}

function typeOfValue(value: unknown): string {
  if (value === null) return 'null';
  return Number.isInteger(value) ? 'integer' : Array.isArray(value) ? 'array' : typeof value;
}

/** A wrapper's description and default replace those of what it wraps. */
function overlay(base: JsonSchema, wrapper: JsonSchema, path: string): JsonSchema {
  const annotations = Object.entries(wrapper).filter(([key]) =>
    /^(description|title|default|examples)$/.test(key),
  );
  const replaced = Object.fromEntries(annotations);
  return intersect({ ...base, ...replaced }, wrapper, path);
}

function intersect(left: JsonSchema, right: JsonSchema, path: string): JsonSchema {
  const merged = { ...left };
  for (const [keyword, value] of Object.entries(right)) {
    const existing = merged[keyword];
    if (existing === undefined || isDeepStrictEqual(existing, value)) merged[keyword] = value;
    else if (keyword === 'pattern') merged.allOf = [...(merged.allOf ?? []), { pattern: value as string }];
    else if (/^(required|allOf|x-kubernetes-validations)$/.test(keyword)) {
      merged[keyword] = [...new Set([existing, value].flat())];
    } else if (/^(min|max|exclusiveM)/.test(keyword)) {
      merged[keyword] = (/min/i.test(keyword) ? Math.max : Math.min)(Number(existing), Number(value));
    } else if (keyword === 'properties') {
      const added = Object.entries(right.properties ?? {}).map(([name, property]) => {
        const other = Object.hasOwn(existing as object, name) && left.properties?.[name];
        return [name, other ? { allOf: [other, property] } : property];
      });
      merged.properties = { ...left.properties, ...Object.fromEntries(added) };
    } else if (keyword !== 'description')
      refuse(path, `it has two different values for ${keyword}. Keep one`);
  }
  return merged;
}

function unite(members: JsonSchema[], path: string): JsonSchema {
  const values = members.filter(({ type }) => type !== 'null');
  const nullable = values.length < members.length || values.some((member) => member.nullable);
  if (values.length > 1 && values.every(({ type }) => type === 'object')) {
    const variants = values.flatMap((member) => (member[VARIANTS] as JsonSchema[] | undefined) ?? member);
    if (
      values.some(
        (member) =>
          member[VARIANTS] && Object.keys(member).some((key) => key.startsWith('x-') && key !== VARIANTS),
      )
    )
      refuse(path, 'a union inside a union cannot have markers. Put them on the outer one');
    return { type: 'object', [VARIANTS]: variants, ...(nullable && { nullable }) };
  }
  const byType = new Map<unknown, JsonSchema>();
  const hasFractions = values.some(({ type }) => type === 'number');
  for (const member of values) {
    const type = hasFractions && member.type === 'integer' && member.enum ? 'number' : member.type;
    const previous = byType.get(type);
    if (previous && !(previous.enum && member.enum)) refuseUnion(path);
    byType.set(
      type,
      previous
        ? { ...previous, enum: [previous.enum, member.enum].flat() }
        : { ...member, ...(type && { type }) },
    );
  }
  const [only] = byType.values();
  const [integer, string] = [byType.get('integer'), byType.get('string')];
  if (!only) refuse(path, 'it allows no value but null. Remove the field');
  if (byType.size > 1 && !(byType.size === 2 && integer && string)) refuseUnion(path);
  return {
    ...(integer && string ? intOrString(integer, string, path) : only),
    ...(nullable && { nullable }),
  };
}

function refuseUnion(path: string): never {
  return refuse(
    path,
    'the only unions are enums, null, integer-or-string, and objects with a tag. Use one object with optional fields and a CEL rule()',
  );
}

/** Bounds apply only to numbers and patterns only to strings, so one node can hold both. An enum applies to all. */
function intOrString(integer: JsonSchema, string: JsonSchema, path: string): JsonSchema {
  const { type: _integer, enum: numbers, ...bounds } = integer;
  const { type: _string, enum: words, ...text } = string;
  const node: JsonSchema = { ...intersect(bounds, text, path), 'x-kubernetes-int-or-string': true };
  if (numbers && words) return { ...node, enum: [...numbers, ...words] };
  if (numbers)
    refuse(path, 'an integer-or-string cannot list only its integers. Use a minimum and a maximum');
  if (!words) return node;
  const escaped = words.map((word) => String(word).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return intersect(node, { pattern: `^(?:${escaped.join('|')})$` }, path);
}
