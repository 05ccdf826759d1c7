import { expect, it } from 'vitest';
import { choosePodsToDelete } from './decisions.ts';

/** A name says all: `old` or `new`, and `down` unless the pod is available. */
const pod = (name) => ({
  metadata: { name, labels: { 'controller-revision-hash': name.slice(0, 3) } },
  spec: { nodeName: 'node' },
  status: {
    phase: 'Running',
    conditions: [{ type: 'Ready', status: name.includes('down') ? 'False' : 'True' }],
  },
});

it.each([
  ['nothing when all is well', 2, 1, ['new1', 'new2'], []],
  ['the least healthy as the surplus', 2, 1, ['new1', 'new2', 'new-down'], ['new-down']],
  ['only the surplus while there is one', 2, 2, ['old1', 'old2', 'old3'], ['old1']],
  ['as many outdated pods as may be unavailable', 3, 2, ['old1', 'old2', 'old3'], ['old1', 'old2']],
  ['none while a new pod uses the allowance', 3, 1, ['old1', 'old2', 'new-down'], []],
  ['none while more than the allowance is used', 4, 1, ['old1', 'old2', 'new-down1', 'new-down2'], []],
  [
    'outdated pods that are down anyway',
    3,
    1,
    ['old1', 'old-down1', 'old-down2'],
    ['old-down1', 'old-down2'],
  ],
])('chooses %s', (_name, replicas, maxUnavailable, names, chosen) => {
  const set = { spec: { replicas, maxUnavailable, minReadySeconds: 0 } };
  expect(choosePodsToDelete(set, 'web-new', names.map(pod)).map(({ metadata }) => metadata.name)).toEqual(
    chosen,
  );
});
