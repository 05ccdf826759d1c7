import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LiveNode } from '../src/evict/live-node.ts';
import { Recent } from '../src/live/recent.ts';
import { Prospects } from '../src/placement/prospects.ts';
import { Surges } from '../src/surge/run-surges.ts';
import { Ledger } from '../src/workloads/siblings.ts';
import { GAP, LASTING } from './downtime.ts';
import { playCase } from './scenario.ts';

const CASES = Number(process.env['KEELSON_MODEL_CASES'] ?? 2000);
const seeds = Array.from({ length: CASES }, (_, index) => index + 1);

it(`keeps its invariants in ${CASES} seeded drains`, { timeout: CASES * 100 }, async () => {
  const failures = [];
  const outcomes = {};
  for (const seed of seeds) {
    const { outcome, broken } = await playCase(seed).catch((error) => ({
      outcome: 'crashed',
      broken: [error.stack],
    }));
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    if (broken.length > 0) failures.push({ seed, outcome, broken });
  }
  expect(failures.slice(0, 10)).toEqual([]);
  // A drain that always failed would keep the invariants too.
  expect(outcomes['drained']).toBeGreaterThan(CASES * 0.4);
  expect(Object.keys(outcomes)).toEqual(
    expect.arrayContaining([
      'node deleted',
      'timeout',
      'aborted',
      'refused',
      'uncordoned',
      'returning',
      'replacement-not-ready',
    ]),
  );
});

/** Takes one job away from the drain, whatever the text of its source. It throws if there is no such method. */
const disable = (Class, method, instead) => () => {
  const original = Class.prototype[method];
  const spy = vi.spyOn(Class.prototype, method).mockImplementation(function (...call) {
    return instead?.(original.bind(this), ...call);
  });
  onTestFinished(() => spy.mockRestore());
};

function showFiltersTheLivePod({ cluster, options }) {
  options.filters = options.filters.map(
    (filter) => (pod, context) => filter(cluster.find('pods', pod.metadata.name) ?? pod, context),
  );
}

function believeNotFound({ client }) {
  const { evict, list } = client;
  const gone = new Set();
  client.evict = (key, options) =>
    evict(key, options).catch((error) => {
      if ([404, 409].includes(error.code)) gone.add(options.preconditions.uid);
      throw error;
    });
  client.list = async (...call) => {
    const reply = await list(...call);
    return { ...reply, items: reply.items.filter(({ metadata }) => !gone.has(metadata.uid)) };
  };
}

describe('the model finds the fault', { timeout: 120_000 }, () => {
  const [STAYS, UNCORDONED] = [
    'it resolved with a pod that must leave',
    'it evicted from a node that it had not cordoned',
  ];
  it.each([
    [
      'filters see a surged pod without its label and owner',
      STAYS,
      () => ({ tamper: showFiltersTheLivePod }),
    ],
    ['a 404 or 409 makes a pod gone for good', STAYS, () => ({ tamper: believeNotFound })],
    [
      "a gateway's 404 counts as NotFound",
      'it reported a live node as deleted',
      () => ({ gatewayReason: 'NotFound' }),
    ],
    ['a late pod is evicted without a look at the node', UNCORDONED, disable(LiveNode, 'invalidate')],
    ['a failed drain does not put surged pods back', 'it left a surged pod out', disable(Surges, 'undo')],
    [
      'nobody looks for room',
      LASTING,
      disable(Prospects, 'of', async () => ({ place: 'unknown', reasons: [] })),
    ],
    [
      'the server is not asked about admission',
      LASTING,
      () => ({ tamper: ({ client }) => delete client.create }),
    ],
    [
      'the evidence from before the cordon is used to the end',
      LASTING,
      disable(Recent, 'get', (get, key, read) => get(key, read, Infinity)),
    ],
    ['siblings do not tell each other that they leave', GAP, disable(Ledger, 'noteRemoval')],
  ])('when %s', async (_name, invariant, mutate) => {
    const mutant = mutate();
    let seed = 1;
    while (seed <= 2000 && !(await playCase(seed, mutant)).broken.includes(invariant)) seed++;
    expect(seed).toBeLessThanOrEqual(2000);
  });
});
