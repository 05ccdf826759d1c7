import { fromWire, KubeError, Pods } from '@keelson/core';
import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import availableVectors from '../../vectors/pod-ranking-available.json' with { type: 'json' };
import vectors from '../../vectors/pod-ranking.json' with { type: 'json' };
import { isRunningAndAvailable } from '../pod-state.ts';
import { POD_DELETION_COST } from './deletion-key.ts';
import { createSameNodeRanker, createSpreadConstraintsRanker } from './rankers.ts';
import { compareActivePods, sortActivePods } from './sort-active-pods.ts';

const namesOf = (pods) => pods.map((pod) => pod.metadata.name);
const readerOf = (nodes) => ({
  get: vi.fn(async (_resource, { name }) => {
    const node = nodes.find(({ metadata }) => metadata.name === name);
    if (!node) throw new KubeError({ code: 404 });
    return node;
  }),
});

it.each([
  ['strings, and nodes in a list', (pod) => pod, (nodes) => nodes],
  ['Dates, and nodes from a reader', (pod) => fromWire(Pods, structuredClone(pod)), readerOf],
])('ranks and sorts as Go does, with times as %s', async (_name, convert, provide) => {
  for (const [index, input] of [...vectors.cases, ...availableVectors.cases].entries()) {
    const name = `${index} ${input.name}`;
    const pods = input.pods.map(convert);
    const ranker = await {
      none: () => undefined,
      sameNode: () => createSameNodeRanker(pods),
      spread: () => createSpreadConstraintsRanker(pods, input.constraints ?? [], provide(input.nodes ?? [])),
    }[input.ranker]();
    let isAvailable;
    if (input.useAvailable) isAvailable = (pod) => isRunningAndAvailable(pod, 0);
    if (input.available) isAvailable = (pod) => input.available.includes(pod.metadata.name);

    const ranks = ranker ? pods.map((pod) => [pod.metadata.name, ranker.getRank(structuredClone(pod))]) : [];
    expect(Object.fromEntries(ranks), name).toEqual(input.expected.ranks);
    expect(namesOf(sortActivePods({ pods, ranker, isAvailable })), name).toEqual(input.expected.order);
    expect(namesOf(pods.toSorted(compareActivePods({ ranker, isAvailable }))), name).toEqual(
      input.expected.order,
    );
    expect(namesOf(pods), name).toEqual(namesOf(input.pods));
  }
});

describe('the delete order', () => {
  // Few values per field, so that ties reach every level of the comparison.
  const time = fc.constantFrom(
    undefined,
    'no time',
    '2024-01-01T00:00:00Z',
    new Date('2024-01-01'),
    new Date(0),
  );
  const traits = fc.record({
    nodeName: fc.constantFrom(undefined, 'n1', 'n1', 'n2'),
    phase: fc.constantFrom('Running', 'Running', 'Running', 'Pending', 'Unknown'),
    ready: fc.constantFrom('True', 'True', 'False'),
    cost: fc.constantFrom(undefined, undefined, '-1', 'x'),
    restartCount: fc.nat(1),
    readyAt: time,
    createdAt: time,
  });
  const podLists = fc.array(traits, { minLength: 3, maxLength: 12 }).map((list) =>
    list.map(({ nodeName, phase, ready, cost, restartCount, readyAt, createdAt }, index) => ({
      metadata: {
        name: `p${index}`,
        creationTimestamp: createdAt,
        annotations: { [POD_DELETION_COST]: cost },
      },
      spec: { nodeName },
      status: {
        phase,
        conditions: [{ type: 'Ready', status: ready, lastTransitionTime: readyAt }],
        containerStatuses: [{ restartCount }],
      },
    })),
  );

  it('is total: no two pods tie, and every pair agrees with the sorted list', async () => {
    const ranks = fc.array(fc.constantFrom(0, 0, 1, Infinity, -Infinity), { minLength: 12, maxLength: 12 });
    await fc.assert(
      fc.property(podLists, ranks, (pods, rankByIndex) => {
        const ranker = { getRank: (pod) => rankByIndex[pods.indexOf(pod)] };
        const sorted = sortActivePods({ pods, ranker });
        const compare = compareActivePods({ ranker });
        const signs = sorted.map((a) => sorted.map((b) => Math.sign(compare(a, b))));
        expect(signs).toEqual(sorted.map((_a, i) => sorted.map((_b, j) => Math.sign(i - j))));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it('does not depend on the order of the input', async () => {
    const nodes = ['n1', 'n2'].map((name) => ({ metadata: { name, labels: { zone: 'a' } } }));
    const withShuffle = podLists.chain((pods) =>
      fc.tuple(fc.constant(pods), fc.shuffledSubarray(pods, { minLength: pods.length })),
    );
    const ordersOf = async (pods) =>
      [
        createSameNodeRanker(pods),
        await createSpreadConstraintsRanker(pods, [{ topologyKey: 'zone' }], nodes),
      ].map((ranker) => {
        const order = namesOf(sortActivePods({ pods, ranker }));
        expect(namesOf(sortActivePods({ pods: pods.toReversed(), ranker }))).toEqual(order);
        return order;
      });
    await fc.assert(
      fc.asyncProperty(withShuffle, async ([pods, shuffled]) => {
        expect(await ordersOf(shuffled)).toEqual(await ordersOf(pods));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it.each([
    ['sortActivePods', (pods, options) => sortActivePods({ pods, ...options })],
    ['compareActivePods', (pods, options) => pods.toSorted(compareActivePods(options))],
  ])('is worked out by %s with one look at each pod', (_name, sort) => {
    const pods = Array.from({ length: 100 }, (_, index) => ({
      metadata: { name: `p${(index * 37) % 100}` },
    }));
    const [getRank, isAvailable] = [vi.fn(() => 0), vi.fn(() => true)];
    sort(pods, { ranker: { getRank }, isAvailable });
    expect([getRank.mock.calls.length, isAvailable.mock.calls.length]).toEqual([100, 100]);
  });

  it('refuses a rank that is no number', () => {
    const pods = [{ metadata: { name: 'p' } }];
    expect(() => sortActivePods({ pods, ranker: { getRank: () => NaN } })).toThrow('rank of pod "p" is NaN');
  });
});

describe('createSpreadConstraintsRanker', () => {
  const pods = ['a', 'b'].map((name) => ({ metadata: { name }, spec: { nodeName: 'n1' } }));
  const nodes = [{ metadata: { name: 'n1', labels: { zone: 'a' } } }];

  it('reads a node once, however many pods and constraints there are', async () => {
    const reader = readerOf(nodes);
    await createSpreadConstraintsRanker(pods, [{ topologyKey: 'zone' }, { topologyKey: 'rack' }], reader);
    expect(reader.get).toHaveBeenCalledTimes(1);
  });

  it('rejects if a node cannot be read, rather than rank wrongly', async () => {
    const reader = { get: () => Promise.reject(new KubeError({ code: 403 })) };
    await expect(createSpreadConstraintsRanker(pods, [{ topologyKey: 'zone' }], reader)).rejects.toThrow(
      'Forbidden',
    );
  });

  it('does not mistake inherited properties for labels', async () => {
    const ranker = await createSpreadConstraintsRanker(pods, [{ topologyKey: 'constructor' }], nodes);
    expect(ranker.getRank(pods[0])).toBe(0);
  });

  it('refuses a constraint without a key', async () => {
    await expect(createSpreadConstraintsRanker(pods, [{}], nodes)).rejects.toThrow('topologyKey must be');
  });
});

it('refuses an async isAvailable, by which every pod would be available', () => {
  expect(() => sortActivePods({ pods: [{}], isAvailable: async () => false })).toThrow('returned a promise');
});
