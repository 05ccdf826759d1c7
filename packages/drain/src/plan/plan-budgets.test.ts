import { expect, it } from 'vitest';
import { budget, clientFor, readyNode, workload } from './cluster.test-support.ts';
import { planDrain } from './plan-drain.ts';

const roomy = [readyNode('n1'), readyNode('n2')];
const cramped = (labels) => [readyNode('n1'), readyNode('n2', { allocatable: { cpu: '1' }, labels })];
const web = (places, parts) => workload('web', places, { cpu: '1', ...parts });
const twice = { ...budget('web', 0, 1), metadata: { namespace: 'shop', name: 'second' } };

it.for([
  ['room for one of three', [roomy, web('n1 n1 n1 n2'), budget('web', 3, 4)], {}, 'ready slow slow', []],
  ['no slack, which a surge makes', [roomy, web('n1 n2'), budget('web', 2, 2)], {}, 'slow', []],
  [
    'no slack, and no surges',
    [roomy, web('n1 n2'), budget('web', 2, 2)],
    { surge: false },
    'blocked',
    ['budget-never-opens: Add a replica, relax the budget, or use surge.'],
  ],
  [
    'no slack, and a StatefulSet',
    [roomy, web('n1', { kind: 'StatefulSet' }), budget('web', 1, 1)],
    {},
    'blocked',
    ['budget-never-opens: Add a replica, or relax the budget.'],
  ],
  [
    'no slack, and a deadline',
    [roomy, web('n1'), budget('web', 1, 1)],
    { surge: false, deleteAfterMs: 1 },
    'slow',
    [],
  ],
  [
    'no room for the surge',
    [cramped(), web('n1 n2'), budget('web', 2, 2)],
    {},
    'blocked',
    ['surge-cannot-start: Add a node that the replacement fits on.'],
  ],
  [
    'a replacement that stays Pending',
    [cramped(), web('n1 n1 n2'), budget('web', 2, 3)],
    {},
    'ready blocked',
    ['replacement-pending: Add a node that the replacement fits on, or relax the budget.'],
  ],
  [
    'one that an autoscaler makes room for',
    [cramped({ 'karpenter.sh/nodepool': 'a' }), web('n1 n1 n2'), budget('web', 2, 3)],
    {},
    'ready slow',
    [],
  ],
  [
    'a second budget',
    [roomy, web('n1'), budget('web', 0, 1), twice],
    {},
    'blocked',
    ['several-budgets: Change or delete budgets so that only one selects the pod.'],
  ],
])('plans for a budget with %s', async ([, objects, options, verdicts, blockers]) => {
  const plan = await planDrain(clientFor(objects.flat()), 'n1', options);
  expect(plan.pods.map(({ verdict }) => verdict).join(' ')).toBe(verdicts);
  expect(plan.blockers.map(({ kind, remedy }) => `${kind}: ${remedy}`)).toEqual(blockers);
});

it('lets an unready pod go while a surge fills its budget', async () => {
  const objects = web('n1 n1 n1');
  objects.at(-1).status.conditions = [];
  const short = budget('web', 3, 2);
  const verdictWith = async (surge) =>
    (await planDrain(clientFor([...roomy, ...objects, short]), 'n1', { surge })).verdict;
  expect([await verdictWith(undefined), await verdictWith(false)]).toEqual(['slow', 'blocked']);
});
