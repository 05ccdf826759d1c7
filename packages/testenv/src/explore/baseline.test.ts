import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { Baseline } from './baseline.ts';

const random = () => randomUUID().slice(0, 8);
const pod = (name, rest = {}) => ({ ...rest, metadata: { name, ...rest.metadata } });

function snapshotOf(build) {
  const namespace = `explore-${random()}`;
  return { namespace, objects: [build(namespace)].flat().map((object) => ({ plural: 'pods', object })) };
}

function differences(clean, faulty = clean) {
  const runs = [snapshotOf(clean), snapshotOf(clean)].map((snapshot) => ({
    namespace: snapshot.namespace,
    requests: [],
    checkpoints: [{ addresses: [], snapshot }],
  }));
  return new Baseline(runs).differencesAt(0, snapshotOf(faulty));
}

it.each([
  ['the namespace', (namespace) => pod(`${namespace}-a`, { spec: { [namespace]: `http://a.${namespace}` } })],
  ['random names', () => [pod(random()), pod(random())]],
  ['random values', () => pod('a', { spec: { password: random() } })],
  ['random keys', () => pod('a', { spec: { tokens: { [random()]: { at: 1 } } } })],
  ['random names in a list', () => pod('a', { spec: { volumes: [{ name: random(), size: 1 }] } })],
])('sees no difference in %s', (_, build) => {
  expect(differences(build)).toEqual([]);
});

it('sees none in versions, times and order, even if the clean runs agree on them', () => {
  const build = (n, types) => () =>
    pod('a', {
      metadata: { generation: n, resourceVersion: `${n}`, finalizers: types },
      status: {
        observedGeneration: n,
        conditions: types.map((type) => ({ type, message: `Since 202${n}-01-01T00:00:00Z` })),
      },
    });
  expect(differences(build(1, ['A', 'B']), build(2, ['B', 'A']))).toEqual([]);
});

it.each([
  [
    'a value beside a random one',
    (mode) => pod('a', { spec: { password: random(), mode } }),
    'pods/a spec.mode: expected 1, found 2',
  ],
  [
    'a value in one of several generated objects',
    (mode) => [pod(random(), { spec: { mode: 1 } }), pod(random(), { spec: { mode } })],
    'pods/* spec.mode: expected 1, 1, found 1, 2',
  ],
  [
    'a condition',
    (status) => pod('a', { status: { conditions: [{ type: 'Ready', status }] } }),
    'pods/a status.conditions[Ready].status: expected 1, found 2',
  ],
  [
    'a status that lags',
    (generation) => pod('a', { metadata: { generation }, status: { observedGeneration: 1 } }),
    'pods/a status.observedGeneration: expected current, found outdated',
  ],
  [
    'text that would steer a terminal',
    (n) => pod('a', { spec: { '\u001B[2J': n } }),
    'pods/a spec[\\u001b[2J]: expected 1, found 2',
  ],
])('shows %s', (_, build, line) => {
  expect(
    differences(
      () => build(1),
      () => build(2),
    ),
  ).toEqual([line]);
});
