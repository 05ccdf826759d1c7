import { describe, expect, it } from 'vitest';
import { pod } from '../objects.test-support.ts';
import { quotaRefusal } from './quota.ts';

describe('a quota', () => {
  const quota = (hard, used, spec = {}) => [{ metadata: { name: 'team' }, spec, status: { hard, used } }];
  const full = (spec) => quota({ pods: '2' }, { pods: '2' }, spec);
  it.for([
    [full(), 'surge', 'exceeded quota team: pods'],
    [full(), 'evict', undefined],
    [quota({ pods: '1' }, { pods: '2' }), 'evict', 'exceeded quota team: pods'],
    [quota({ 'requests.cpu': '1' }, { 'requests.cpu': '500m' }), 'surge', undefined],
    [
      quota({ 'requests.cpu': '1' }, { 'requests.cpu': '501m' }),
      'surge',
      'exceeded quota team: requests.cpu',
    ],
    [full({ scopes: ['BestEffort'] }), 'surge', undefined],
    [full({ scopes: ['NotTerminating', 'NotBestEffort'] }), 'surge', 'exceeded quota team: pods'],
    [
      full({
        scopeSelector: {
          matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }],
        },
      }),
      'surge',
      undefined,
    ],
  ])('%j, on %s: %s', ([quotas, moment, refusal]) => {
    expect(quotaRefusal(pod('web', 'n1', { cpu: '500m' }), quotas, moment)).toBe(refusal);
  });
});
