import { describe, expect, it } from 'vitest';
import { buildChain, runChain } from './chain.ts';
import { doNotDisruptFilter, safeToEvictFilter } from './opt-outs.ts';
import {
  makePodDeleteStatusOkay,
  makePodDeleteStatusOkayWithOrder,
  makePodDeleteStatusWithError,
  makePodDeleteStatusWithWarning,
} from './status.ts';

const noCluster = { get: () => Promise.reject(new Error('unexpected read')) };
const owned = { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', controller: true }] };
const classify = (pod, options = {}) => runChain(buildChain(noCluster, options), pod, { signal: undefined });
const label = (value) => ({ metadata: { ...owned, labels: { 'cluster.x-k8s.io/drain': value } } });
const annotated = (annotations) => ({ metadata: { ...owned, annotations } });
const rule = (name, drain, rest) => ({ metadata: { name }, spec: { drain, ...rest } });

describe('the default chain', () => {
  it.each([
    ['a managed pod', { metadata: owned }, 'Drain', 'Okay'],
    [
      'a pod with null lists',
      { metadata: { ownerReferences: null }, spec: { volumes: null } },
      'Drain',
      'Warning',
    ],
    [
      'a finished bare pod',
      { status: { phase: 'Failed' }, spec: { volumes: [{ emptyDir: {} }] } },
      'Drain',
      'Okay',
    ],
    [
      'a finished DaemonSet pod',
      {
        metadata: { ownerReferences: [{ kind: 'DaemonSet', controller: true }] },
        status: { phase: 'Succeeded' },
      },
      'Drain',
      'Okay',
    ],
    ['a mirror pod', annotated({ 'kubernetes.io/config.mirror': '' }), 'Skip', 'Skip'],
    [
      'a pod with a damaged surge record',
      { metadata: { annotations: { 'drain.keelson.dev/surge': '{' } } },
      'Drain',
      'Warning',
    ],
    ['label SKIP', label('SKIP'), 'Skip', 'Skip'],
    ['label Wait-Completed', label('Wait-Completed'), 'WaitCompleted', 'WaitCompleted'],
    ['label waitcompleted', label('waitcompleted'), 'WaitCompleted', 'WaitCompleted'],
    ['an unknown label value', label('later'), 'Drain', 'Okay'],
  ])('%s', async (_name, pod, drainBehavior, reason) => {
    expect(await classify(pod)).toMatchObject({ drainBehavior, reason });
  });

  it.each([
    [new Date(0), 60, 'Skip'],
    ['1970-01-01T00:00:00Z', 60, 'Skip'],
    [new Date(0), 0, 'Drain'],
    [new Date(), 3600, 'Drain'],
  ])(
    'a pod deleted at %s, with a limit of %i s: %s',
    async (deletionTimestamp, skipWaitForDeleteTimeoutSeconds, behavior) => {
      const status = await classify(
        { metadata: { ...owned, deletionTimestamp } },
        { skipWaitForDeleteTimeoutSeconds },
      );
      expect(status.drainBehavior).toBe(behavior);
    },
  );
});

describe('filters of your own', () => {
  it('keep an order through later verdicts', async () => {
    const filters = [
      () => makePodDeleteStatusOkayWithOrder(-3),
      () => makePodDeleteStatusWithWarning('Drain', 'hm'),
      makePodDeleteStatusOkay,
    ];
    expect(await classify({ metadata: owned }, { filters })).toEqual({
      drainBehavior: 'Drain',
      drainOrder: -3,
      reason: 'Warning',
      message: 'hm',
    });
  });

  it('can replace the default chain', async () => {
    expect(
      (await classify(label('skip'), { filters: (defaults) => defaults.slice(0, 1) })).drainBehavior,
    ).toBe('Drain');
  });

  it.each([
    [() => makePodDeleteStatusWithError('no'), 'no'],
    [() => Promise.reject(new Error('boom')), 'a filter failed: boom'],
    [() => true, 'a filter returned true'],
    [() => undefined, 'a filter returned undefined'],
  ])('end the chain with an error that nothing overwrites (%#)', async (filter, message) => {
    expect(await classify({}, { filters: [filter, makePodDeleteStatusOkay] })).toMatchObject({
      reason: 'Error',
      message: expect.stringContaining(message),
    });
  });

  it.each([
    [doNotDisruptFilter(), { 'karpenter.sh/do-not-disrupt': 'true' }, 'Error'],
    [doNotDisruptFilter(), { 'karpenter.sh/do-not-disrupt': 'false' }, 'Okay'],
    [safeToEvictFilter(), { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' }, 'Okay'],
    [
      safeToEvictFilter({ action: 'wait' }),
      { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' },
      'WaitCompleted',
    ],
  ])('honour opt-outs of running pods only (%#)', async (filter, annotations, reason) => {
    expect((await classify(annotated(annotations), { filters: [filter] })).reason).toBe(reason);
    expect(
      (await classify({ ...annotated(annotations), status: { phase: 'Succeeded' } }, { filters: [filter] }))
        .reason,
    ).toBe('Okay');
  });
});

describe('rules', () => {
  it('apply by name, and only to the machines that they select', async () => {
    const rules = [
      rule('c', { behavior: 'Skip' }),
      rule(
        'b',
        { behavior: 'Drain', order: 2 },
        { machines: [{ selector: { matchLabels: { pool: 'gpu' } } }] },
      ),
    ];
    expect(
      await classify({ metadata: owned }, { rules, machine: { metadata: { labels: { pool: 'gpu' } } } }),
    ).toMatchObject({ drainOrder: 2 });
    expect(await classify({ metadata: owned }, { rules })).toMatchObject({ drainBehavior: 'Skip' });
  });

  it('fail on an unknown behavior, and on a bad selector even in a rule that does not apply', async () => {
    expect((await classify({}, { rules: [rule('a', { behavior: 'Later' })] })).message).toContain(
      'unknown behavior "Later"',
    );
    const bad = rule(
      'bad',
      { behavior: 'Skip' },
      {
        machines: [{ selector: { matchLabels: { a: 'b' } } }],
        pods: [{ selector: { matchLabels: { '!': '' } } }],
      },
    );
    expect(() => classify({}, { rules: [bad] })).toThrow('MachineDrainRule "bad" is invalid');
  });
});
