import { isDeepStrictEqual } from 'node:util';
import { addRule, celName, hasCelType } from './cel.ts';
import { addCheck, type JsonSchema, refuse } from './json-schema.ts';

const MERGED = /^(type|properties|required|description|title|x-kubernetes-validations)$/;

/** One object with the fields of all variants, and rules that tie each field to the values of the tag. */
export function mergeVariants(variants: JsonSchema[], path: string): JsonSchema {
  const tag = findTag(variants, path);
  const valuesOf = (group: JsonSchema[]): unknown[] =>
    group.flatMap((variant) => variant.properties?.[tag]?.enum ?? []);
  const isOneOf = (group: JsonSchema[]): string =>
    `(${valuesOf(group)
      .map((value) => `self.${celName(tag, path)} == ${JSON.stringify(value)}`)
      .join(' || ')})`;
  const describe = (group: JsonSchema[]): string =>
    `${tag} is ${valuesOf(group)
      .map((value) => JSON.stringify(value))
      .join(' or ')}`;
  const fields = new Map([
    [tag, { ...variants[0]?.properties?.[tag], enum: valuesOf(variants) } as JsonSchema],
  ]);
  const required = [tag];
  const node: JsonSchema = { type: 'object', required };

  for (const name of new Set(variants.flatMap(({ properties = {} }) => Object.keys(properties)))) {
    if (name === tag) continue;
    const having = variants.filter(({ properties = {} }) => Object.hasOwn(properties, name));
    const needing = having.filter((variant) => variant.required?.includes(name));
    const field = sharedSchema(
      having.map(({ properties }) => properties?.[name] as JsonSchema),
      `${path}.${name}`,
    );
    fields.set(name, field);
    // CEL takes a null for absent.
    const isHidden = field.nullable === true || !hasCelType(field);
    const tagged = (group: JsonSchema[]): JsonSchema => ({
      properties: { [tag]: { enum: valuesOf(group) } },
    });
    const has = (): string => `has(self.${celName(name, path)})`;
    if (needing.length === variants.length) required.push(name);
    else if (needing.length > 0) {
      if (isHidden) addCheck(node, { anyOf: [{ required: [name] }, { not: tagged(needing) }] });
      else
        addRule(node, {
          rule: `${has()} || !${isOneOf(needing)}`,
          message: `${name} is required when ${describe(needing)}`,
        });
    }
    if (having.length === variants.length) continue;
    if (field.default !== undefined) {
      refuse(
        `${path}.${name}`,
        'the API server would give its default to every variant. Move it into an object of this variant, or make it optional',
      );
    }
    if (isHidden) addCheck(node, { anyOf: [{ not: { required: [name] } }, tagged(having)] });
    else
      addRule(node, {
        rule: `!${has()} || ${isOneOf(having)}`,
        message: `${name} is allowed only when ${describe(having)}`,
      });
  }
  for (const variant of variants) {
    const other = Object.keys(variant).find((keyword) => !MERGED.test(keyword));
    if (other) refuse(path, `one variant of a union cannot have ${other}. Use a plain object for each`);
    for (const entry of (variant['x-kubernetes-validations'] ?? []) as { rule: string }[])
      addRule(node, { ...entry, rule: `!${isOneOf([variant])} || (${entry.rule})` });
  }
  return { ...node, properties: Object.fromEntries(fields) };
}

function findTag(variants: JsonSchema[], path: string): string {
  const tag = variants[0]?.required?.find((name) => {
    const fields = variants.map(({ properties, required }) =>
      required?.includes(name) ? properties?.[name] : undefined,
    );
    const values = fields.flatMap((field) => field?.enum ?? []);
    const type = String(fields[0]?.type);
    return (
      /^(string|integer|number|boolean)$/.test(type) &&
      fields.every((field) => field?.enum && field.type === type) &&
      new Set(values).size === values.length
    );
  });
  return (
    tag ?? refuse(path, 'a union of objects needs a required field whose literal value tells them apart')
  );
}

function sharedSchema([first, ...others]: JsonSchema[], path: string): JsonSchema {
  const checksOf = (field: JsonSchema | undefined): JsonSchema => ({ ...field, description: '' });
  if (others.every((field) => isDeepStrictEqual(checksOf(field), checksOf(first))))
    return first as JsonSchema;
  return refuse(
    path,
    'the variants of its union give it different schemas. Use one schema, or a name for each',
  );
}
