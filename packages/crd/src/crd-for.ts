import { checkChoice, quote } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { conditionsSchema } from './conditions.ts';
import type { Column, ResourceDefinition, VersionDefinition } from './definition.ts';
import { checkRules } from './schema/cel.ts';
import { addImmutabilityRules } from './schema/immutability.ts';
import { type JsonSchema, refuse } from './schema/json-schema.ts';
import { jsonSchemaOf, type Schema } from './schema/standard-schema.ts';
import { toStructural } from './schema/structural.ts';

/** Options of `crdFor`. */
export interface CrdOptions {
  /**
   * Where the conversion webhook is: the `reachedAt` of your `WebhookServer`. The CRD gets no `caBundle`, so
   * applying it again keeps the one that the server registered.
   */
  conversion?:
    | { service: { namespace: string; name: string; port?: number | undefined } }
    | { url: string }
    | undefined;
}

const AGE = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

/**
 * The CRD of a custom resource. Pass it to a client, or print it as JSON or YAML for `kubectl apply`.
 * Throws a `TypeError` with the field's path if a schema has something that a CRD cannot express.
 *
 * @example
 * console.log(JSON.stringify(crdFor(Websites), null, 2));
 */
export function crdFor(
  resource: { readonly definition: ResourceDefinition },
  { conversion }: CrdOptions = {},
): V1CustomResourceDefinition {
  if (!resource?.definition) {
    throw new TypeError(`crdFor needs the result of defineCustomResource, but got ${quote(resource)}.`);
  }
  const {
    group,
    kind,
    plural,
    namespaced = true,
    storage,
    versions,
    shortNames,
    categories,
  } = resource.definition;
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group))
    refuse(kind, `the group ${group} is reserved for Kubernetes. Use a domain of your own`);
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames, categories },
      scope: namespaced ? 'Namespaced' : 'Cluster',
      versions: Object.entries(versions).map(([name, version]) => ({
        name,
        storage: name === storage,
        ...describeVersion(version, `${kind} ${name}`),
      })),
      conversion: conversion && {
        strategy: 'Webhook',
        webhook: { conversionReviewVersions: ['v1'], clientConfig: conversionEndpoint(conversion) },
      },
    },
  };
  // The round trip drops undefined fields, which YAML writers refuse.
  const plain: V1CustomResourceDefinition = JSON.parse(JSON.stringify(crd));
  for (const { schema } of plain.spec.versions) addModelNames(schema?.openAPIV3Schema as JsonSchema);
  return plain;
}

function conversionEndpoint(conversion: NonNullable<CrdOptions['conversion']>): object {
  if ('service' in conversion) return { service: { port: 443, ...conversion.service, path: '/convert' } };
  if (typeof conversion.url === 'string') return { url: `${conversion.url.replace(/\/$/, '')}/convert` };
  throw new TypeError('conversion must be { service: { namespace, name } } or { url }.');
}

function describeVersion(version: VersionDefinition, path: string): object {
  const { columns, scale, selectableFields, served = true, deprecated } = version;
  const root = rootSchema(version, path);
  const printed = columns?.map((column) => ({ ...column, type: columnType(column, root, path) }));
  checkPaths(version, root, path);
  const status = root.properties?.['status'] && {};
  return {
    served,
    deprecated: deprecated ? true : undefined,
    deprecationWarning: typeof deprecated === 'string' ? deprecated : undefined,
    schema: { openAPIV3Schema: root },
    subresources: (status ?? scale) && { status, scale },
    additionalPrinterColumns: printed?.some(({ name }) => /^age$/i.test(name))
      ? printed
      : printed && [...printed, AGE],
    selectableFields: selectableFields?.map((jsonPath) => ({ jsonPath })),
  };
}

function checkPaths(
  { scale, selectableFields = [] }: VersionDefinition,
  root: JsonSchema,
  path: string,
): void {
  for (const [option, prefix] of [
    ['specReplicasPath', /^\.spec\./],
    ['statusReplicasPath', /^\.status\./],
    ['labelSelectorPath', /^\.(spec|status)\./],
  ] as const) {
    const field = scale?.[option];
    if (!scale || (field === undefined && option === 'labelSelectorPath')) continue;
    fieldAt(field as string, root, path);
    if (!prefix.test(field as string))
      refuse(
        path,
        `scale.${option} cannot be ${quote(field)}. Name a field of the ${option.startsWith('spec') ? 'spec' : 'status'}`,
      );
  }
  if (selectableFields.length > 8 || new Set(selectableFields).size < selectableFields.length)
    refuse(path, 'selectableFields may name up to 8 fields, each once');
  for (const field of selectableFields) {
    if (!/^(string|integer|boolean)$/.test(String(fieldAt(field, root, path)?.type)))
      refuse(path + field, 'a selectable field must be a string, integer or boolean of the schema');
  }
}

function rootSchema(version: VersionDefinition, path: string): JsonSchema {
  const spec = objectSchema(version.spec, `${path}.spec`);
  // Readers are promised a spec: either it is required, or it defaults to the defaults of its fields.
  if (!spec.required && !spec['minProperties'] && !spec['x-kubernetes-validations']) spec.default ??= {};
  let status = version.status && objectSchema(version.status, `${path}.status`);
  if (version.conditions) {
    if (status?.properties?.['conditions']) {
      refuse(`${path}.status.conditions`, 'both the schema and "conditions: true" define it. Keep one');
    }
    status = {
      type: 'object',
      ...status,
      properties: { ...status?.properties, conditions: conditionsSchema() },
    };
  }
  const root: JsonSchema = {
    type: 'object',
    ...(version.description !== undefined && { description: version.description }),
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      spec,
      ...(status && { status }),
    },
    ...(spec.default === undefined && { required: ['spec'] }),
    ...(version.rules && { 'x-kubernetes-validations': [...version.rules] }),
  };
  addImmutabilityRules(root, path);
  checkRules(root, path);
  return root;
}

function objectSchema(schema: Schema, path: string): JsonSchema {
  const node = toStructural(jsonSchemaOf(schema, path), path);
  return node.type === 'object' ? node : refuse(path, 'it must be an object');
}

function columnType({ type, jsonPath }: Column, root: JsonSchema, path: string): string {
  const field = fieldAt(jsonPath, root, path);
  checkChoice("A column's type", type, ['string', 'integer', 'number', 'boolean', 'date']);
  if (type) return type;
  if (field?.format === 'date-time' || jsonPath === AGE.jsonPath) return 'date';
  return /^(integer|number|boolean)$/.test(String(field?.type)) ? String(field?.type) : 'string';
}

/** The API server accepts a path that names no field, and then shows nothing for it. */
function fieldAt(jsonPath: string, root: JsonSchema, path: string): JsonSchema | undefined {
  if (typeof jsonPath !== 'string' || !jsonPath.startsWith('.')) {
    refuse(path, `the path ${quote(jsonPath)} must start with a dot, as in ".spec.replicas"`);
  }
  const plain = /^(\.[\w-]+)*/.exec(jsonPath)?.[0] ?? '';
  if (plain.startsWith('.metadata') || jsonPath[plain.length] === '\\') return undefined;
  let node = root;
  for (const name of plain.split('.').slice(1)) {
    const next = node.properties?.[name] ?? node.additionalProperties;
    if (typeof next === 'object') node = next;
    else if (node['x-kubernetes-preserve-unknown-fields']) return undefined;
    else
      refuse(path + plain, 'a column, scale or selectable path names it, but the schema has no such field');
  }
  return plain === jsonPath ? node : undefined;
}

/**
 * client-node reads `_default`, `_enum` and `x_kubernetes_*`, and silently drops the API server's spellings.
 * Aliases that are not enumerable serve it, and stay out of JSON and YAML.
 */
function addModelNames(node: JsonSchema): void {
  for (const keyword of Object.keys(node)) {
    const alias = keyword.replace(/^(default|enum)$/, '_$1').replaceAll('-', '_');
    if (alias === keyword) continue;
    Object.defineProperty(node, alias, {
      get: () => node[keyword],
      set(value) {
        node[keyword] = value;
      },
    });
  }
  const children = [
    ...Object.values(node.properties ?? {}),
    ...(node.allOf ?? []),
    ...(node.anyOf ?? []),
    node['not'] as JsonSchema | undefined,
    node.items,
    node.additionalProperties,
  ];
  for (const child of children) if (typeof child === 'object') addModelNames(child);
}
