import { readdir, readFile } from 'node:fs/promises';
import * as clientNode from '@kubernetes/client-node';

interface Attribute {
  name: string;
  baseName: string;
  type: string;
  format?: string;
}

export const TABLE_FILE: URL = new URL('../packages/core/src/codec/table.generated.ts', import.meta.url);

// The models type these as `any`, so they are read as they are; but people nest model-spelled schemas in them.
const NESTED_SCHEMA_FIELDS = new Set(['items', 'additionalItems', 'additionalProperties']);

/** The source of core's codec table: every path in client-node's models that leads to a time or a renamed field. */
export async function renderCodecTable(): Promise<string> {
  const models = readModels();
  const converted = modelsNeedingConversion(models);
  const kinds = await readKinds(converted);
  const modelLines = [...converted].toSorted().map((model) => {
    const rules = (models.get(model) ?? []).flatMap((attribute) => renderRule(model, attribute, converted));
    return `  ${model}: { ${rules.join(', ')} },`;
  });
  return [
    '// Generated from the models of @kubernetes/client-node by `./dev generate`. Do not edit.',
    "import type { ModelRules } from './rules.ts';",
    '',
    'export const MODEL_BY_KIND: Readonly<Record<string, string>> = {',
    ...[...kinds].map(([kind, model]) => `  '${kind}': '${model}',`).toSorted(),
    '};',
    '',
    'export const RULES_BY_MODEL: Readonly<Record<string, ModelRules>> = {',
    ...modelLines,
    '};',
    '',
  ].join('\n');
}

function readModels(): Map<string, Attribute[]> {
  const models = new Map<string, Attribute[]>();
  for (const [name, value] of Object.entries(clientNode)) {
    const model = value as { getAttributeTypeMap?: () => Attribute[] } | undefined;
    if (model?.getAttributeTypeMap) models.set(name, model.getAttributeTypeMap());
  }
  return models;
}

/** `V1Pod` for `V1Pod`, `Array<V1Pod>` and `{ [key: string]: V1Pod; }`. */
function elementType({ type }: Attribute): string {
  return /(\w+)\W*$/.exec(type)?.[1] ?? type;
}

function isTime(attribute: Attribute): boolean {
  return ['Date', 'V1MicroTime'].includes(elementType(attribute));
}

function modelsNeedingConversion(models: Map<string, Attribute[]>): Set<string> {
  const converted = new Set<string>();
  const needsConversion = (attribute: Attribute): boolean =>
    attribute.name !== attribute.baseName || isTime(attribute) || converted.has(elementType(attribute));
  for (let before = -1; before < converted.size;) {
    before = converted.size;
    for (const [name, attributes] of models) if (attributes.some(needsConversion)) converted.add(name);
  }
  return converted;
}

function renderRule(model: string, attribute: Attribute, converted: Set<string>): string[] {
  const parts: string[] = [];
  const element = elementType(attribute);
  if (attribute.name !== attribute.baseName) parts.push(`as: '${attribute.name}'`);
  if (isTime(attribute)) parts.push(`type: '${element === 'Date' ? 'time' : 'microtime'}'`);
  else if (converted.has(element)) parts.push(`type: '${element}'`);
  else if (model === 'V1JSONSchemaProps' && NESTED_SCHEMA_FIELDS.has(attribute.name)) {
    parts.push(`type: '${model}'`, 'writeOnly: true');
  }
  if (parts.length === 0) return [];
  if (attribute.type.startsWith('{')) parts.push('map: true');
  const key = /^\w+$/.test(attribute.baseName) ? attribute.baseName : `'${attribute.baseName}'`;
  return [`${key}: { ${parts.join(', ')} }`];
}

/** Models do not know their group, but the generated API classes pair each with its URL. */
async function readKinds(converted: Set<string>): Promise<Map<string, string>> {
  const folder = new URL('gen/apis/', import.meta.resolve('@kubernetes/client-node'));
  const kinds = new Map<string, string>();
  for (const file of (await readdir(folder)).filter((name) => name.endsWith('Api.js'))) {
    for (const method of (await readFile(new URL(file, folder), 'utf8')).split(/\n {4}async /)) {
      const apiVersion = /localVarPath = '\/(?:api\/(v1)|apis\/([\w.]+\/\w+))\//.exec(method);
      const model = /ObjectSerializer\.serialize\(body, "(\w+)"/.exec(method)?.[1];
      const isSubresource = /localVarPath = '[^']*\{name\}\//.test(method);
      if (!method.startsWith('create') || !apiVersion || !model || isSubresource || !converted.has(model))
        continue;
      const kind = model.replace(/^[A-Za-z]*?V\d+((alpha|beta)\d+)?/, '');
      kinds.set(`${apiVersion[1] ?? apiVersion[2]}/${kind}`, model);
    }
  }
  return kinds;
}
