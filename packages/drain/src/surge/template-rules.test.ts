import { expect, it } from 'vitest';
import { constraintsThatCount, declaredObstacle } from './template-rules.ts';

const onHosts = (...terms) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: terms.map((values) => ({
          matchFields: [{ key: 'metadata.name', operator: 'In', values }],
        })),
      },
    },
  },
});

it.each([
  [{ rollingUpdate: { maxSurge: 0 } }, {}, 'max-surge'],
  [{ rollingUpdate: { maxSurge: '0%' } }, {}, 'max-surge'],
  [{ rollingUpdate: { maxSurge: '1%' } }, {}, undefined],
  [{ type: 'Recreate' }, {}, 'recreate-strategy'],
  [{}, { nodeName: 'a' }, 'pinned'],
  [{}, { nodeSelector: { 'kubernetes.io/hostname': 'a' } }, 'pinned'],
  [{}, onHosts(['a']), 'pinned'],
  [{}, onHosts(['a'], ['b']), undefined],
  [{}, onHosts(['a', 'b']), undefined],
])('the strategy %j with the template %j gives %s', (strategy, template, code) => {
  expect(declaredObstacle({ spec: { replicas: 1, strategy } }, template)?.code).toBe(code);
});

it.each([
  [{}, 1],
  [{ whenUnsatisfiable: 'ScheduleAnyway' }, 0],
  [{ matchLabelKeys: ['pod-template-hash'] }, 0],
  [{ labelSelector: { matchLabels: { 'pod-template-hash': 'v1' } } }, 0],
  [{ labelSelector: {} }, 0],
  [{ labelSelector: undefined }, 0],
])('of a hard spread constraint with %j, %i would count a surged pod', (change, count) => {
  const constraint = {
    whenUnsatisfiable: 'DoNotSchedule',
    labelSelector: { matchLabels: { app: 'web' } },
    ...change,
  };
  const pod = {
    metadata: { labels: { app: 'web', 'pod-template-hash': 'v1' } },
    spec: { topologySpreadConstraints: [constraint] },
  };
  expect(constraintsThatCount(pod)).toHaveLength(count);
});
