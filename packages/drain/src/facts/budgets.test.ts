import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { budgetsOf } from './budgets.ts';

const key = fc.constantFrom('app', 'tier', 'team');
const value = fc.constantFrom('a', 'b', '');
const labels = fc.dictionary(key, value);
const expression = fc.oneof(
  fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { maxLength: 3 }) }),
  fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
);
const selector = fc.option(
  fc.record(
    { matchLabels: labels, matchExpressions: fc.array(expression, { maxLength: 2 }) },
    { requiredKeys: [] },
  ),
  { nil: undefined },
);

it('finds the same budgets through the index as by trying each', async () => {
  const property = fc.property(fc.array(selector), labels, (selectors, own) => {
    const budgets = selectors.map((one) => ({ spec: { selector: one } }));
    const find = (list) =>
      budgetsOf({ metadata: { labels: own } }, list).map((budget) => budgets.indexOf(budget));
    expect(find(budgets).toSorted((a, b) => a - b)).toEqual(find(new Set(budgets)));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
