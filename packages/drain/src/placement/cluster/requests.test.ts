import { describe, expect, it } from 'vitest';
import { podAmounts } from './requests.ts';

describe('requests', () => {
  const container = (cpu, more = {}) => ({ name: cpu, resources: { requests: { cpu } }, ...more });
  const resized = (conditions) => ({
    conditions,
    containerStatuses: [
      { name: '900m', resources: { requests: { cpu: '200m' } }, allocatedResources: { cpu: '300m' } },
    ],
  });
  it.for([
    [
      'init containers peak over the sidecars before them',
      {
        containers: [container('100m'), container('200m')],
        initContainers: [
          container('500m'),
          container('150m', { restartPolicy: 'Always' }),
          container('400m'),
        ],
        overhead: { cpu: '10m' },
      },
      {},
      560,
    ],
    [
      'sidecars run beside containers',
      { containers: [container('1')], initContainers: [container('1', { restartPolicy: 'Always' })] },
      {},
      2000,
    ],
    [
      'a pod-level request replaces the sum',
      { containers: [container('1')], resources: { requests: { cpu: '3' } } },
      {},
      3000,
    ],
    ['a resize under way holds the larger size', { containers: [container('900m')] }, resized([]), 900],
    [
      'an infeasible resize holds what it has',
      { containers: [container('900m')] },
      resized([{ type: 'PodResizePending', reason: 'Infeasible' }]),
      300,
    ],
  ])('%s', ([, spec, status, millicores]) => {
    expect(podAmounts({ spec, status }).get('cpu')).toBe(millicores);
  });

  it('rounds only the total', () => {
    const half = { name: 'half', resources: { requests: { memory: '500m' } } };
    expect(podAmounts({ spec: { containers: [half, half] } }).get('memory')).toBe(1);
  });
});
