import { addCheck, type JsonSchema, refuse } from './json-schema.ts';

// The largest double that is also an int64.
const MAX_WHOLE = 2 ** 63 - 1024;
const SIDES = [
  ['minimum', 'exclusiveMinimum', 1],
  ['maximum', 'exclusiveMaximum', -1],
] as const;

/**
 * The API server checks a whole value against bounds and factors that it has cut to int64, and compares a value with
 * an enum's member after casting it to that member's type. These checks give the schema's answer in spite of that.
 * They use no CEL, whose cost limit would refuse them inside a long list.
 */
export function addNumberChecks(node: JsonSchema, source: JsonSchema, path: string): void {
  const isWhole = node.type === 'integer' || node['x-kubernetes-int-or-string'] === true;
  for (const side of SIDES) addBound(node, source, side, isWhole);
  if (typeof node['multipleOf'] === 'number') addFactor(node, node['multipleOf'], isWhole, path);
  const numbers = node.enum?.filter((value) => typeof value === 'number') ?? [];
  if (node.type === 'integer' || numbers.length === 0) return;
  if (node.type === 'number' && numbers.every(Number.isInteger)) node['multipleOf'] ??= 1;
  else addCheck(node, { anyOf: numbers.map((value) => ({ minimum: value, maximum: value })) });
}

function addBound(
  node: JsonSchema,
  source: JsonSchema,
  [keyword, flag, direction]: (typeof SIDES)[number],
  isWhole: boolean,
): void {
  // JSON Schema gives an exclusive bound as a number, and OpenAPI 3.0 as a flag on the inclusive one.
  const isOpen =
    typeof source[flag] === 'number' && !(direction * Number(source[keyword]) > direction * source[flag]);
  const bound = source[isOpen ? flag : keyword];
  if (typeof bound !== 'number') return;
  const exact = { [keyword]: bound, ...(isOpen && { [flag]: true }) };
  const firstWhole = direction * Math.ceil(direction * bound) + 0;
  delete node[keyword];
  if (direction * bound < -MAX_WHOLE) {
    if (!isWhole) addCheck(node, { anyOf: [exact, { [keyword]: -direction * MAX_WHOLE }] });
  } else if (direction * bound > MAX_WHOLE) {
    addCheck(node, { ...exact, allOf: [{ [keyword]: direction * MAX_WHOLE }] });
  } else if (Number.isInteger(bound)) Object.assign(node, exact);
  else if (isWhole) node[keyword] = firstWhole;
  else if (Math.trunc(bound) === firstWhole) {
    // Cut off, the bound is the first whole value that it allows, so it must not be exclusive for that one.
    node[keyword] = bound;
    if (isOpen) addCheck(node, { anyOf: [exact, { [keyword]: firstWhole }] });
  } else {
    Object.assign(node, exact);
    if (!isOpen) addCheck(node, { [keyword]: Math.trunc(bound), [flag]: true });
  }
}

function addFactor(node: JsonSchema, given: number, isWhole: boolean, path: string): void {
  const factor = Math.abs(given);
  if (!(factor >= 1e-9 && factor <= Number.MAX_SAFE_INTEGER))
    refuse(path, 'its multipleOf must be from 1e-9 to 2^53');
  node['multipleOf'] = factor;
  if (Number.isInteger(factor)) return;
  const digits = Math.round(factor * 1e9);
  const smallestWhole = digits / greatestCommonDivisor(digits, 1e9);
  delete node['multipleOf'];
  if (isWhole) node['multipleOf'] = smallestWhole;
  else
    addCheck(node, {
      anyOf: [{ multipleOf: smallestWhole }, { multipleOf: factor, not: { multipleOf: 1 } }],
    });
}

function greatestCommonDivisor(left: number, right: number): number {
  return right === 0 ? left : greatestCommonDivisor(right, left % right);
}
