import { expect, it } from 'vitest';
import { summarizePlan } from './plan-summary.ts';

const FITS = { result: 'fits', reasons: [] };
const pod = (name, parts) => ({
  namespace: 'shop',
  name,
  action: 'evict',
  verdict: 'ready',
  placement: FITS,
  warnings: [],
  ...parts,
});
const node = (name, pods, parts) => ({ node: name, verdict: 'ready', pods, blockers: [], ...parts });
const workload = (name, pods, parts) => ({
  kind: 'StatefulSet',
  namespace: 'shop',
  name,
  pods,
  outage: false,
  stranded: 0,
  ...parts,
});
const summarize = (nodes, workloads = []) =>
  summarizePlan({ nodes, workloads, skipped: [], warnings: [] }, 'roll', { paint: (_, text) => text });

it('fits a plan of 11 nodes on a screen, and leads with what matters', () => {
  const ordinary = (index) => [
    pod(`logs-${index}`, { action: 'skip' }),
    ...[1, 2, 3, 4].map((n) => pod(`web-${index}-${n}`)),
  ];
  const pinned = { result: 'pinned', reasons: ['its volume is on this node'] };
  const blocker = { budgets: ['shop/api'], message: 'it never opens', remedy: 'Add a replica or use surge.' };
  const nodes = [
    ...Array.from({ length: 7 }, (_, index) => node(`n${index}`, ordinary(index))),
    node('n7', [pod('db-0', { placement: pinned })]),
    node('n8', [pod('odd', { placement: { result: 'unknown', reasons: ['another scheduler'] } })]),
    ...['n9', 'n10'].map((name) =>
      node(name, [pod(`api-${name}`)], {
        verdict: 'blocked',
        blockers: [{ ...blocker, pods: [`shop/api-${name}`] }],
      }),
    ),
  ];
  expect(summarize(nodes, [workload('db', ['shop/db-0'], { outage: true, stranded: 1 })]).join('\n'))
    .toMatchInlineSnapshot(`
    "Plan: roll
      7 safe     n0, n1, n2, n3, n4, n5, n6
      1 unknown  n8
      1 at risk  n7
      2 blocked  n9, n10
      32 pods to move. 1 outage, 1 pod stranded, 1 pod not checked.

    Blocked
      shop/api-n9, shop/api-n10
        Budget shop/api: it never opens
        Fix: Add a replica or use --surge.

    Goes down
      StatefulSet shop/db on n7: 1 pod stays Pending
        Why: its volume is on this node
        Fix: It runs again when its node is back. To move it, untie it from that node.

    Not certain
      shop/odd
        placement not checked (another scheduler)"
  `);
});

it.each(['tight', 'preempts', 'pinned', 'nowhere', 'unknown'])(
  'calls no node safe whose pod has the placement %s',
  (result) => {
    expect(summarize([node('a', [pod('web', { placement: { result, reasons: [] } })])]).join()).not.toContain(
      'safe',
    );
  },
);

it('counts neither blocked pods nor those that stay as pods to move', () => {
  const pods = [
    pod('web'),
    pod('bare', { action: 'refuse', verdict: 'blocked' }),
    pod('db', { verdict: 'blocked' }),
    pod('cache', { action: 'skip', stays: true }),
  ];
  expect(summarize([node('a', pods)])).toContain(
    '  1 pod to move, 2 blocked, 1 stays. No outage, no pod stranded.',
  );
});

it('calls no node safe on which a pod stays, and says why its workload goes down', () => {
  const stays = pod('db-0', { action: 'skip', stays: true, message: 'the pod selector does not match it' });
  const down = workload('db', [], { outage: true, staying: ['shop/db-0'] });
  expect(summarize([node('a', [stays])]).join()).not.toContain('safe');
  expect(summarize([node('a', [stays])], [down]).join('\n')).toMatch(
    /StatefulSet shop\/db on a\n +Why: shop\/db-0 is not evicted[^]*Stays on the node\n +shop\/db-0 on a\n +the pod selector/,
  );
});

it('counts the findings that it leaves out, and escapes text from the cluster', () => {
  const pods = Array.from({ length: 30 }, (_, index) =>
    pod(`p${index}`, { warnings: [`\u001b[2J ${index}`] }),
  );
  const lines = summarize([node('a', pods)]);
  expect(lines.at(-1)).toContain('and 26 more');
  expect(lines.join()).not.toContain('\u001b');
});
