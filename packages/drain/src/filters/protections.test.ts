import { KubeError } from '@keelson/core';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createClassifier } from './classifier.ts';
import { makePodDeleteStatusSkip } from './status.ts';

const podOf = (kind, { spec = {}, ...metadata } = {}) => ({
  metadata: {
    namespace: 'shop',
    name: 'pod',
    ownerReferences: [
      {
        apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1',
        kind,
        name: 'owner',
        uid: 'owner',
        controller: true,
      },
    ],
    ...metadata,
  },
  spec,
});

async function verdictsOn(pods, options = {}, get = async () => undefined) {
  const verdicts = await createClassifier({ get }, options)(pods, undefined);
  return verdicts.map(({ status }) => status.refusals?.join() ?? status.drainBehavior).join();
}

describe('a pod of a Job', () => {
  const onDisruption = (action) => ({ action, onPodConditions: [{ type: 'DisruptionTarget' }] });
  const onExit = (action, operator, ...values) => ({ action, onExitCodes: { operator, values } });
  const policy = (backoffLimit, ...rules) => ({ backoffLimit, podFailurePolicy: { rules } });
  const jobWith = (spec, status) => async () => ({ metadata: { name: 'owner', uid: 'owner' }, spec, status });

  it.each([
    [{ backoffLimit: 0 }, {}, 'WaitCompleted'],
    [{ backoffLimit: 1 }, {}, 'Drain'],
    [{ backoffLimit: 1 }, { uncountedTerminatedPods: { failed: ['a'] } }, 'WaitCompleted'],
    [{}, { failed: 6 }, 'WaitCompleted'],
    [{ backoffLimit: 0, suspend: true }, {}, 'Drain'],
    [{ backoffLimit: 0 }, { conditions: [{ type: 'FailureTarget', status: 'True' }] }, 'Drain'],
    [{ backoffLimitPerIndex: 0 }, {}, 'WaitCompleted'],
    [{ backoffLimitPerIndex: 1 }, { failed: 50 }, 'Drain'],
    [policy(0, onDisruption('Ignore')), {}, 'Drain'],
    [policy(6, onDisruption('FailJob')), {}, 'WaitCompleted'],
    [policy(6, onExit('FailJob', 'NotIn', 0), onDisruption('Ignore')), {}, 'WaitCompleted'],
    [policy(6, onDisruption('Ignore'), onExit('FailJob', 'NotIn', 0)), {}, 'Drain'],
    [policy(6, onExit('FailJob', 'In', 42)), {}, 'Drain'],
    [policy(0, onExit('Ignore', 'In', 137)), {}, 'WaitCompleted'],
    [policy(0, onExit('Ignore', 'In', 137, 143)), {}, 'Drain'],
  ])('with %j and the status %j: %s', async (spec, status, verdict) => {
    expect(await verdictsOn([podOf('Job')], {}, jobWith(spec, status))).toBe(verdict);
  });

  it('counts together with the others that leave, unless it is forced', async () => {
    const [pods, get] = [[podOf('Job'), podOf('Job')], jobWith({ backoffLimit: 1 })];
    expect(await verdictsOn(pods, {}, get)).toBe('WaitCompleted,WaitCompleted');
    expect(await verdictsOn(pods, { force: true }, get)).toBe('Drain,Drain');
  });

  it('is refused if the Job may not be read, unless the caller asks for no checks', async () => {
    const get = () => Promise.reject(new KubeError({ code: 403, message: 'cannot get jobs' }));
    expect(await verdictsOn([podOf('Job')], {}, get)).toBe('job-unchecked');
    expect(await verdictsOn([podOf('Job')], { allowDowntime: 'lasting' }, get)).toBe('Drain');
  });
});

it.each([
  [{}, 'WaitCompleted'],
  [{ force: true }, 'WaitCompleted'],
  [{ doNotDisrupt: 'refuse' }, 'do-not-disrupt'],
  [{ doNotDisrupt: 'ignore' }, 'Drain'],
  [{ filters: [() => makePodDeleteStatusSkip()] }, 'Skip'],
])('a do-not-disrupt pod with %j: %s', async (options, verdict) => {
  const pod = podOf('ReplicaSet', { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } });
  expect(await verdictsOn([pod], options)).toBe(verdict);
});

it.each([
  [false, 'empty-dir'],
  ['memory', 'empty-dir'],
  [true, 'Drain'],
])('a generic ephemeral volume with deleteEmptyDirData %j: %s', async (deleteEmptyDirData, verdict) => {
  const pod = podOf('ReplicaSet', { spec: { volumes: [{ name: 'scratch', ephemeral: {} }] } });
  expect(await verdictsOn([pod], { deleteEmptyDirData })).toBe(verdict);
});

it.each([
  [{ HOSTNAME: 'pod' }, {}, 'Skip'],
  [{ HOSTNAME: 'other' }, {}, 'Drain'],
  [{ HOSTNAME: 'pod', POD_NAMESPACE: 'other' }, {}, 'Drain'],
  [{ HOSTNAME: 'pod', KUBERNETES_SERVICE_HOST: '' }, {}, 'Drain'],
  [{ HOSTNAME: 'custom' }, { spec: { hostname: 'custom' } }, 'Skip'],
  [{ HOSTNAME: 'x'.repeat(62) }, { name: `${'x'.repeat(62)}-abcde` }, 'Skip'],
  [{ HOSTNAME: 'worker', POD_NAME: 'pod' }, { spec: { hostNetwork: true } }, 'Skip'],
])('in a process with %j, the pod %j: %s', async (variables, parts, verdict) => {
  const inPod = { KUBERNETES_SERVICE_HOST: '127.0.0.1', POD_NAMESPACE: 'shop', POD_NAME: '', ...variables };
  for (const [name, value] of Object.entries(inPod)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await verdictsOn([podOf('ReplicaSet', parts)])).toBe(verdict);
});
