import { isRecord, printable } from '@keelson/core/toolkit';
import { type JsonSchema, MAX_DEPTH } from '../schema/json-schema.ts';
import { docComment, literal, pascalCase, propertyName } from './source-text.ts';

// What the generated file imports or uses.
const RESERVED_NAMES = ['KubeObject', 'Resource', 'Record', 'Array', 'Object'];
const SCALARS = new Map([
  ['string', 'string'],
  ['integer', 'number'],
  ['number', 'number'],
  ['boolean', 'boolean'],
]);
const MAX_NAME_LENGTH = 200;

/** The declarations of one generated file. Each gets a name that no other has. */
export class Declarations {
  readonly blocks: string[] = [];
  readonly #uses = new Map<string, number>(RESERVED_NAMES.map((name) => [name, 1]));

  /** `wanted` comes from `pascalCase`, so it has no underscore and cannot equal a numbered name. */
  claim(wanted: string): string {
    const name = wanted.slice(0, MAX_NAME_LENGTH);
    const uses = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, uses);
    return uses === 1 ? name : `${name}_${uses}`;
  }

  /** Declares an interface for an object schema, and for every object inside it. */
  addInterface(name: string, node: JsonSchema, path: string, depth = 0): void {
    const index = this.blocks.push('') - 1;
    const isKubeObject = depth === 0 || node['x-kubernetes-embedded-resource'] === true;
    const required = new Set(Array.isArray(node.required) ? node.required : []);
    const fields = Object.entries(isRecord(node.properties) ? node.properties : {})
      .filter(([field]) => !(isKubeObject && /^(apiVersion|kind|metadata)$/.test(field)))
      .flatMap(([field, schema]) => {
        const type = this.#typeOf(
          schema,
          pascalCase(name) + (pascalCase(field) || 'Field'),
          `${path}.${field}`,
          depth + 1,
        );
        const fallback = schema.default === undefined ? '' : `Default: ${literal(schema.default)}`;
        const isRequired = required.has(field) && !fallback;
        const optional = type === 'unknown' ? type : `${type} | undefined`;
        return [
          ...docComment([schema.description, fallback].filter(Boolean).join('\n\n'), '  '),
          `  ${propertyName(field)}${isRequired ? `: ${type}` : `?: ${optional}`};`,
        ];
      });
    if (node['x-kubernetes-preserve-unknown-fields']) fields.push('  [field: string]: unknown;');
    this.blocks[index] = [
      ...(depth === 0 ? docComment(node.description, '') : []),
      `export interface ${name} ${depth === 0 ? 'extends KubeObject ' : ''}{`,
      ...(isKubeObject && depth > 0 ? EMBEDDED_FIELDS : []),
      ...fields,
      '}',
    ].join('\n');
  }

  #typeOf(node: JsonSchema, name: string, path: string, depth: number): string {
    if (!isRecord(node))
      throw new TypeError(printable(`The schema of ${path} must be an object. Check the CRD.`));
    if (depth > MAX_DEPTH) {
      throw new RangeError(
        printable(`The schema at ${path.slice(0, 120)} is nested more than ${MAX_DEPTH} levels deep.`),
      );
    }
    const type = this.#nonNullTypeOf(node, name, path, depth);
    return node.nullable && type !== 'unknown' ? `${type} | null` : type;
  }

  #nonNullTypeOf(node: JsonSchema, name: string, path: string, depth: number): string {
    const { type, items, properties, additionalProperties: values } = node;
    const choices = [node, ...(Array.isArray(node.allOf) ? node.allOf : [])]
      .map((part) => part?.enum)
      .find((list) => Array.isArray(list))
      ?.filter((value) => value !== null);
    if (choices?.length && choices.every((value) => typeof value !== 'object')) {
      return [...new Set(choices.map(literal))].join(' | ');
    }
    if (node['x-kubernetes-int-or-string']) return 'number | string';
    if (type === 'array') {
      const item = items ? this.#typeOf(items, `${name}Item`, `${path}[]`, depth + 1) : 'unknown';
      return item.includes(' | ') ? `(${item})[]` : `${item}[]`;
    }
    if (type !== 'object') return SCALARS.get(String(type)) ?? 'unknown';
    if (Object.keys(properties ?? {}).length > 0 || node['x-kubernetes-embedded-resource']) {
      const claimed = this.claim(name);
      this.addInterface(claimed, node, path, depth);
      return claimed;
    }
    return `Record<string, ${isRecord(values) ? this.#typeOf(values, `${name}Value`, `${path}.*`, depth + 1) : 'unknown'}>`;
  }
}

// The client converts only the root's metadata, so the times of an embedded object stay strings.
const EMBEDDED_FIELDS = [
  '  apiVersion: string;',
  '  kind: string;',
  '  metadata?: Record<string, unknown> | undefined;',
];
