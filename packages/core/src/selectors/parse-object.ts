import type { V1LabelSelector, V1LabelSelectorRequirement } from '@kubernetes/client-node';
import { quote } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import { invalidSelector, type Operator, Requirement } from './requirement.ts';

const MAX_TERMS = 10_000;
const OPERATORS = new Map<string, Operator>([
  ['In', 'in'],
  ['NotIn', 'notin'],
  ['Exists', 'exists'],
  ['DoesNotExist', '!'],
]);

/** Reads the `{ matchLabels, matchExpressions }` form. */
export function parseSelectorObject(selector: V1LabelSelector): Requirement[] {
  // A Service's flat selector would otherwise read as empty, and match everything.
  const stray = Object.keys(selector).find(
    (field) => field !== 'matchLabels' && field !== 'matchExpressions',
  );
  if (stray !== undefined)
    throw invalidSelector(`unknown field ${quote(stray)}; put labels under matchLabels`);
  const matchLabels = selector.matchLabels ?? {};
  const expressions = selector.matchExpressions ?? [];
  if (
    !isRecord(matchLabels) ||
    !Array.isArray(expressions) ||
    !expressions.every((entry) => isRecord(entry))
  ) {
    throw invalidSelector(
      'matchLabels must be a map, and matchExpressions a list of { key, operator, values }',
    );
  }
  const labels = Object.entries(matchLabels);
  const terms = expressions.reduce((sum, { values }) => sum + 1 + (values?.length ?? 0), labels.length);
  if (terms > MAX_TERMS) throw invalidSelector(`it has more than ${MAX_TERMS} keys and values`);
  return [
    ...labels.map(([key, value]) => new Requirement(key, '=', [value])),
    ...expressions.map(readExpression),
  ];
}

function readExpression({ key, operator: name, values: given }: V1LabelSelectorRequirement): Requirement {
  const operator = OPERATORS.get(name);
  if (!operator)
    throw invalidSelector(`${quote(name)} is not a valid operator; use In, NotIn, Exists or DoesNotExist`);
  const values = given ?? [];
  const takesValues = operator === 'in' || operator === 'notin';
  if (!Array.isArray(values) || takesValues !== values.length > 0) {
    throw invalidSelector(
      `${name} on ${quote(key)} takes ${takesValues ? 'a list of at least one value' : 'no values'}`,
    );
  }
  return new Requirement(key, operator, values);
}
