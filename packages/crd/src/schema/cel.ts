import { type JsonSchema, refuse } from './json-schema.ts';

const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES: Record<string, string> = {
  __: '__underscores__',
  '.': '__dot__',
  '-': '__dash__',
  '/': '__slash__',
};
export const UNCHANGED = 'self == oldSelf';

// The API server's limits, and the request size from which it derives the length of what has no maximum.
const MAX_RULE_COST = 1e7;
const MAX_TOTAL_COST = 1e8;
const REQUEST_BYTES = 3 * 2 ** 20;

export function celName(name: string, path: string): string {
  if (!/^[A-Za-z_./-][\w./-]*$/.test(name)) refuse(path, `CEL cannot name the field "${name}". Rename it`);
  return RESERVED.test(name) ? `__${name}__` : name.replace(/__|[./-]/g, (match) => ESCAPES[match] ?? match);
}

/** CEL does not see a value of unknown type, or a list or map of such values. */
export function hasCelType(node: JsonSchema): boolean {
  const element = node.items ?? node.additionalProperties;
  return typeof element === 'object'
    ? hasCelType(element)
    : Boolean(node.type ?? node['x-kubernetes-int-or-string']);
}

export function addRule(node: JsonSchema, rule: object): void {
  (node['x-kubernetes-validations'] ??= []).push(rule);
}

/**
 * Refuses rules that would not install. It estimates costs as the API server does for the rules that we write. Of a
 * user's rule, it counts only the reads.
 */
export function checkRules(root: JsonSchema, rootPath: string): void {
  let total = 0;
  function visit(node: JsonSchema, path: string, count: number): void {
    for (const { rule } of (node['x-kubernetes-validations'] ?? []) as { rule: string }[]) {
      if (!hasCelType(node))
        refuse(path, 'CEL cannot read values of unknown type. Check it in a validating webhook');
      const once =
        rule === UNCHANGED
          ? 2 + Math.ceil(maxSize(node) / 10)
          : (rule.match(/\b(self|oldSelf)\b\.?/g) ?? []).reduce(
              (sum, read) => sum + (read.endsWith('.') ? 2 : 1),
              0,
            );
      const cost = once * (Number.isFinite(count) ? count : Math.floor(REQUEST_BYTES / (minBytes(node) + 1)));
      total += cost;
      if (cost > MAX_RULE_COST || total > MAX_TOTAL_COST) {
        refuse(
          path,
          'the API server would find its rules too costly. Give a maximum length to it, and to the lists and maps around it',
        );
      }
    }
    for (const [name, field] of Object.entries(node.properties ?? {})) visit(field, `${path}.${name}`, count);
    if (node.items) visit(node.items, `${path}[]`, count * Number(node['maxItems'] ?? Infinity));
    if (typeof node.additionalProperties === 'object')
      visit(node.additionalProperties, `${path}.*`, count * Number(node['maxProperties'] ?? Infinity));
  }
  visit(root, rootPath, 1);
}

function maxSize(node: JsonSchema): number {
  const { type, items, additionalProperties: values, maxLength } = node;
  if (items) return Number(node['maxItems'] ?? REQUEST_BYTES / (minBytes(items) + 1));
  if (typeof values === 'object')
    return Number(node['maxProperties'] ?? REQUEST_BYTES / (minBytes(values) + 6));
  if (type !== 'string') return type ? 1 : REQUEST_BYTES;
  if (/^(date|duration)/.test(node.format ?? '')) return 32;
  if (typeof maxLength === 'number') return maxLength * (node.format === 'byte' ? 1 : 4);
  return (
    node.enum?.reduce<number>((longest, value) => Math.max(longest, String(value).length), 0) ?? REQUEST_BYTES
  );
}

function minBytes({ type, format, properties = {}, required = [] }: JsonSchema): number {
  if (type === 'boolean') return 4;
  if (type === 'string') return format === 'date-time' ? 21 : format === 'date' ? 12 : 2;
  if (type !== 'object' && type !== 'array') return 1;
  return required.reduce(
    (sum, name) => sum + (properties[name]?.type ? name.length + minBytes(properties[name]) + 4 : 0),
    2,
  );
}
