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
const node = (name, pods, parts) => ({
  node: name,
  verdict: 'ready',
  risk: 'safe',
  pods,
  blockers: [],
  ...parts,
});
const workload = (name, pods, parts) => ({
  kind: 'StatefulSet',
  namespace: 'shop',
  name,
  pods,
  outage: false,
  downtime: 'none',
  remedies: [],
  stranded: 0,
  strandedAfter: 0,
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
  const blocker = {
    budgets: ['shop/api'],
    message: 'it never opens',
    remedies: ['add-replica', 'use-surge'],
  };
  const nodes = [
    ...Array.from({ length: 7 }, (_, index) => node(`n${index}`, ordinary(index))),
    node('n7', [pod('db-0', { placement: pinned })], { risk: 'at-risk' }),
    node('n8', [pod('odd', { placement: { result: 'unknown', reasons: ['another scheduler'] } })], {
      risk: 'unknown',
    }),
    ...['n9', 'n10'].map((name) =>
      node(name, [pod(`api-${name}`)], {
        verdict: 'blocked',
        risk: 'blocked',
        blockers: [{ ...blocker, pods: [`shop/api-${name}`] }],
      }),
    ),
  ];
  const down = {
    outage: true,
    downtime: 'brief',
    message: 'it can run only here',
    remedies: ['unpin'],
    stranded: 1,
  };
  const workloads = [workload('db', ['shop/db-0'], down), workload('ingress', [], { stranded: 1 })];
  expect(summarize(nodes, workloads).join('\n')).toMatchInlineSnapshot(`
    "Plan: roll
      7 safe     n0, n1, n2, n3, n4, n5, n6
      1 unknown  n8
      1 at risk  n7
      2 blocked  n9, n10
      32 pods to move. 1 outage, no pod stranded, 2 pods waiting for a node to return, 1 pod not checked.

    Blocked
      shop/api-n9, shop/api-n10
        Budget shop/api: it never opens
        Fix: Add a replica, or leave out --surge=false.

    Goes down
      StatefulSet shop/db on n7, briefly
        Why: it can run only here
        Fix: Untie it from its node.

    Not certain
      shop/odd
        placement not checked (another scheduler)

    Pending until a node returns
      StatefulSet shop/ingress: 1 pod at a time"
  `);
});

it('names flags, and never the options of the library', () => {
  const blocked = (name, blocker) =>
    node(name, [], {
      blockers: [{ pods: [`shop/${name}`], budgets: [], message: 'it is refused', ...blocker }],
    });
  const text = summarize([
    blocked('bare', { refusals: ['unmanaged', 'empty-dir'], remedies: ['allow-or-skip'] }),
    blocked('db', {
      message: 'it would stay down',
      refusals: ['downtime'],
      remedies: ['add-capacity', 'allow-lasting-downtime'],
    }),
  ]).join('\n');
  expect(text).toContain('Fix: Pass --force and --delete-emptydir-data, remove the pod yourself, or skip it');
  expect(text).toContain('Fix: Add a node that the replacement fits on, or pass --allow-downtime=lasting.');
});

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

it('names the pods that stay, and says why their workload goes down', () => {
  const stays = pod('db-0', { action: 'skip', stays: true, message: 'the pod selector does not match it' });
  const down = workload('db', [], {
    outage: true,
    downtime: 'brief',
    message: 'shop/db-0 is not evicted',
    staying: ['shop/db-0'],
  });
  expect(summarize([node('a', [stays])], [down]).join('\n')).toMatch(
    /StatefulSet shop\/db on a, briefly\n +Why: shop\/db-0 is not evicted[^]*Stays on the node\n +shop\/db-0 on a\n +the pod selector/,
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
