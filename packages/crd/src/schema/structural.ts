import { isRecord } from '@keelson/core/toolkit';
import { flatten } from './flatten.ts';
import { addCheck, fieldOf, type JsonSchema, MAX_NODES, refuse, VARIANTS } from './json-schema.ts';
import { IMMUTABLE, RULE_PREFIX } from './markers.ts';
import { addNumberChecks } from './numbers.ts';
import { toRe2 } from './pattern.ts';
import { mergeVariants } from './tagged-union.ts';

const COPIED =
  /^(type|description|title|example|externalDocs|default|nullable|enum|required|multipleOf|(min|max)(imum|Length|Items|Properties)|x-kubernetes-(validations|int-or-string|preserve-unknown-fields|embedded-resource|list-type|list-map-keys|map-type))$/;
// These restrict no value.
const ANNOTATION = /^(\$schema|\$id|id|\$defs|definitions|\$comment|readOnly|writeOnly|contentMediaType)$/;
const TRANSLATED =
  /^(properties|additionalProperties|propertyNames|items|uniqueItems|exclusiveM(in|ax)imum|pattern|allOf|format|contentEncoding|examples|deprecated)$/;
// The API server ignores every other format.
const SERVER_FORMAT =
  /^(bsonobjectid|uri|email|hostname|ipv[46]|cidr|mac|uuid[345]?|isbn(1[03])?|creditcard|ssn|(hex|rgb)color|byte|password|date|duration|date-?time|int32|int64|float|double)$/;

/** Turns a library's JSON Schema into a structural schema. `immutable()` markers stay, for `addImmutabilityRules`. */
export function toStructural(root: JsonSchema, rootPath: string): JsonSchema {
  let nodes = 0;

  function convert(given: JsonSchema | boolean, path: string, depth: number): JsonSchema {
    if (++nodes > MAX_NODES) refuse(rootPath, `it has more than ${MAX_NODES} fields. Split it`);
    const { [VARIANTS]: variants, ...source }: JsonSchema = flatten(given, root, path, depth);
    const child = (node: JsonSchema | boolean, step: string): JsonSchema =>
      convert(node, path + step, depth + 1);
    const node = copyKeywords(source, path);
    addStringChecks(node, source, path);
    addNumberChecks(node, source, path);
    if (Array.isArray(variants)) {
      if (source.properties)
        refuse(path, 'it intersects a union with an object. Add those fields to each variant');
      const merged = mergeVariants(
        variants.map((variant: JsonSchema) => child(variant, '')),
        path,
      );
      const rules = [merged, node].flatMap((part) => part['x-kubernetes-validations'] ?? []);
      Object.assign(node, merged, rules.length > 0 && { 'x-kubernetes-validations': rules });
    } else if (source.type === 'object') addFields(node, source, path, child);
    else if (source.type === 'array') addItems(node, source, path, child(source.items ?? true, '[]'));
    else if (source.type === 'null') refuse(path, 'it allows no value but null. Remove the field');
    else if (!source.type && !source['x-kubernetes-int-or-string']) {
      Object.assign(node, { nullable: true, 'x-kubernetes-preserve-unknown-fields': true });
    }
    if (node['x-kubernetes-list-type'] && node.type !== 'array')
      refuse(path, 'only a list can have listKeys()');
    if (node.enum?.length === 0) refuse(path, 'it allows no value. Remove the field');
    if (hasUnknownField(node.default, node))
      refuse(path, 'its default has a field that its schema lacks. Remove that');
    if (node.default === null)
      refuse(path, 'the API server ignores a default of null. Make the field optional');
    if (node.enum && node.nullable) {
      // The server checks null against a node's own enum, where it never matches, but not against its allOf.
      addCheck(node, { enum: node.enum.filter((value) => value !== null) });
      delete node.enum;
    }
    return node;
  }

  return convert(root, rootPath, 0);
}

function copyKeywords(source: JsonSchema, path: string): JsonSchema {
  const node: JsonSchema = {};
  const rules: object[] = [];
  for (const [keyword, value] of Object.entries(source)) {
    if (value === undefined) continue;
    if (COPIED.test(keyword) || keyword === IMMUTABLE) node[keyword] = structuredClone(value);
    else if (keyword.startsWith(RULE_PREFIX)) rules.push({ ...(value as object) });
    else if (keyword === 'prefixItems') refuse(path, 'it is a tuple. Use an array or an object');
    else if (!TRANSLATED.test(keyword) && !ANNOTATION.test(keyword)) {
      refuse(path, `CRDs have no "${keyword}" keyword. Remove it, or use a CEL rule()`);
    }
  }
  if (rules.length > 0)
    node['x-kubernetes-validations'] = [...(node['x-kubernetes-validations'] ?? []), ...rules];
  if (Array.isArray(source['examples'])) node['example'] ??= source['examples'][0];
  if (source['deprecated']) node.description = `Deprecated. ${node.description ?? ''}`.trim();
  return node;
}

function hasUnknownField(value: unknown, node: JsonSchema): boolean {
  if (Array.isArray(value)) return value.some((item) => node.items && hasUnknownField(item, node.items));
  return Object.entries(isRecord(value) ? value : {}).some(([name, field]) => {
    const schema = fieldOf(node, name);
    return schema ? hasUnknownField(field, schema) : !node['x-kubernetes-preserve-unknown-fields'];
  });
}

function addStringChecks(node: JsonSchema, source: JsonSchema, path: string): void {
  const { pattern, allOf } = source;
  const format = source['contentEncoding'] === 'base64' && !pattern ? 'byte' : source.format;
  if (pattern !== undefined) node.pattern = toRe2(pattern, path);
  if (allOf) node.allOf = allOf.map((part) => ({ pattern: toRe2(part.pattern ?? '', path) }));
  if (format === undefined) return;
  if (SERVER_FORMAT.test(format)) {
    node.format = format;
    // The server's type check lets an array pass for a string that has a format. No array meets these bounds.
    if (node.type === 'string') addCheck(node, { minItems: 1, maxItems: 0 });
  } else if (pattern === undefined && !allOf) {
    refuse(path, `the API server does not check the format "${format}". Use a pattern`);
  }
}

function addFields(
  node: JsonSchema,
  source: JsonSchema,
  path: string,
  child: (node: JsonSchema | boolean, step: string) => JsonSchema,
): void {
  const { additionalProperties: others, propertyNames = {} } = source;
  const { type: _type, enum: keys, description: _description, ...keyChecks } = propertyNames;
  if (Object.keys(keyChecks).length > 0) {
    refuse(
      path,
      `a map cannot restrict its keys. Use plain string keys and a CEL rule() such as "self.all(key, ...)"`,
    );
  }
  if (others === false) {
    refuse(
      path,
      'the API server drops unknown fields instead of refusing them. Use a plain object, not a strict one',
    );
  }
  const fields = Object.entries(source.properties ?? {});
  if (keys)
    fields.push(
      ...keys.map((key): [string, JsonSchema] => [
        String(key),
        isAnything(others) ? {} : (others as JsonSchema),
      ]),
    );
  else if (others !== undefined && isAnything(others)) node['x-kubernetes-preserve-unknown-fields'] = true;
  else if (others !== undefined) {
    if (fields.length > 0)
      refuse(path, 'it has both named fields and typed other keys. Move the map to a field of its own');
    node.additionalProperties = child(others, '.*');
  }
  if (fields.length > 0) {
    node.properties = Object.fromEntries(fields.map(([name, field]) => [name, child(field, `.${name}`)]));
  }
  const required = node.required?.filter((name) => node.properties?.[name]?.default === undefined) ?? [];
  if (required.length > 0) node.required = required;
  else delete node.required;
}

function isAnything(node: JsonSchema | boolean | undefined): boolean {
  return typeof node !== 'object' || Object.keys(node).length === 0;
}

function addItems(node: JsonSchema, source: JsonSchema, path: string, items: JsonSchema): void {
  node.items = items;
  if (source['uniqueItems']) node['x-kubernetes-list-type'] ??= 'set';
  if (
    node['x-kubernetes-list-type'] === 'set' &&
    isComposite(items) &&
    items['x-kubernetes-map-type'] !== 'atomic'
  ) {
    refuse(path, 'only scalars can form a set. Name the fields that identify an item in listKeys()');
  }
  if (items.nullable && (node['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic') {
    refuse(path, 'the items of a list with listKeys() cannot be null, or of unknown type');
  }
  for (const key of (node['x-kubernetes-list-map-keys'] as string[] | undefined) ?? []) {
    const field =
      items.properties && Object.hasOwn(items.properties, key) ? items.properties[key] : undefined;
    if (
      !field ||
      isComposite(field) ||
      field.nullable ||
      (field.default === undefined && !items.required?.includes(key))
    ) {
      refuse(path, `its key "${key}" must be a scalar field of the items that is required or has a default`);
    }
  }
}

function isComposite({ type }: JsonSchema): boolean {
  return type === 'object' || type === 'array';
}
