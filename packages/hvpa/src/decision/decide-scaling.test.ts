import { Quantity } from '@keelson/core';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sampleHvpa } from '../sample.test-support.ts';
import { decideScaling } from './decide-scaling.ts';

const OFF = { updatePolicy: { updateMode: 'Off' } };
const IN_WINDOW_ONLY = { updatePolicy: { updateMode: 'MaintenanceWindow' } };
const JUST_SCALED = { 'status.lastScaling.lastScaleTime': '2025-01-01T11:59:00Z' };
const OVERRIDE = { 'status.overrideScaleUpStabilization': true };
const NO_HPA = { 'spec.hpa.deploy': false };
const weight = (vpaWeight) => ({ 'spec.weightBasedScalingIntervals': [{ vpaWeight }] });
const policies = (...list) => ({ 'spec.vpa.template.spec.resourcePolicy.containerPolicies': list });

/** Four replicas of one container, at a vertical weight of 100 unless `edits` say otherwise. */
function decide(
  edits,
  { desired, recommended, conditions, resources = { requests: { cpu: '1', memory: '1G' } } } = {},
) {
  const decision = decideScaling({
    hvpa: sampleHvpa({ ...weight(100), ...edits }),
    target: { spec: { replicas: 4, template: { spec: { containers: [{ name: 'app', resources }] } } } },
    hpaStatus: desired === undefined ? null : { desiredReplicas: desired },
    vpaStatus: recommended && {
      conditions,
      recommendation: { containerRecommendations: [{ containerName: 'app', target: recommended }] },
    },
    now: new Date('2025-01-01T12:00:00Z'),
  });
  return {
    ...decision,
    ...decision.containers[0].resources,
    reasons: decision.blockedScaling.map(({ reason }) => reason),
  };
}

describe('where the Go controller goes wrong', () => {
  test('a scale-down goes ahead although both scale-ups are off', () => {
    const edits = { ...weight(50), 'spec.hpa.scaleUp': OFF, 'spec.vpa.scaleUp': OFF };
    expect(decide(edits, { desired: 2, recommended: { memory: '200M' } })).toMatchObject({
      replicas: 3,
      requests: { memory: '600M' },
      reasons: [],
    });
  });

  test.for([
    ['no request, upwards', {}, {}, '5G', { requests: { memory: '4500M' }, limits: { memory: '4500M' } }],
    [
      'no request, with scale-down off',
      { 'spec.vpa.scaleDown': OFF },
      {},
      '1G',
      { limits: { memory: '4G' } },
    ],
    [
      'a request of 0',
      {},
      { requests: { memory: '0' } },
      '5G',
      { requests: { memory: '2500M' }, limits: { memory: '4G' } },
    ],
  ])('a limit is not lowered under %s', ([, edits, requests, memory, expected]) => {
    const resources = { ...requests, limits: { memory: '4G' } };
    const { containers } = decide(
      { ...weight(50), ...NO_HPA, ...edits },
      { resources, recommended: { memory } },
    );
    expect(containers[0].resources).toEqual(expected);
  });

  test('without a maintenance window, now is outside it', () => {
    const edits = { ...weight(50), 'spec.hpa.scaleUp': IN_WINDOW_ONLY };
    expect(decide(edits, { desired: 6, recommended: { memory: '3G' } })).toMatchObject({
      replicas: 4,
      reasons: ['MaintenanceWindow'],
      requests: { memory: '2G' },
    });
  });

  test('a missing minReplicas is 1', () => {
    const hvpa = sampleHvpa(weight(30));
    const weightAt = (replicas) =>
      decideScaling({ hvpa, target: { spec: { replicas } }, now: new Date(0) }).vpaWeight;
    expect([weightAt(0), weightAt(1)]).toEqual([0, 30]);
  });

  test('a bad duration is an error, and not 0', () => {
    expect(() => decide({ 'spec.vpa.scaleUp.stabilizationDuration': 'soon' })).toThrow(
      'Hvpa "default/shop" is invalid: spec.vpa.scaleUp.stabilizationDuration: must be a duration',
    );
  });

  test('the override lifts the stabilization of a scale-out, but not of a scale-in', () => {
    const patient = { stabilizationDuration: '1h' };
    const edits = {
      ...weight(0),
      ...JUST_SCALED,
      ...OVERRIDE,
      'spec.hpa.scaleUp': patient,
      'spec.hpa.scaleDown': patient,
    };
    expect(decide(edits, { desired: 6 })).toMatchObject({ replicas: 6, reasons: [] });
    expect(decide(edits, { desired: 2 })).toMatchObject({ replicas: 4, reasons: ['StabilizationWindow'] });
  });

  test('a resource that the recommendation lacks is left alone', () => {
    expect(decide({}, { recommended: { memory: '500M' } }).requests).toEqual({ cpu: '1', memory: '500M' });
  });

  test("a container's own policy wins over an earlier *", () => {
    const edits = policies(
      { containerName: '*', controlledResources: [] },
      { containerName: 'app', controlledResources: ['cpu'] },
    );
    expect(decide(edits, { recommended: { cpu: '500m', memory: '500M' } }).requests).toEqual({
      cpu: '500m',
      memory: '1G',
    });
  });

  test.each(['ConfigUnsupported', 'ConfigDeprecated', 'LowConfidence'])(
    '%s counts in any position',
    (type) => {
      const conditions = ['RecommendationProvided', type].map((type) => ({ type, status: 'True' }));
      const scales = (conditions) => decide({}, { recommended: { cpu: '500m' }, conditions }).vpaScaled;
      expect([conditions, conditions.toReversed(), conditions.slice(0, 1)].map(scales)).toEqual([
        false,
        false,
        true,
      ]);
    },
  );

  test("a fresh HPA's desiredReplicas of 0 is no wish to scale in", () => {
    const intervals = [
      { vpaWeight: 0, lastReplicaCount: 3 },
      { vpaWeight: 100, startReplicaCount: 4 },
    ];
    expect(decide({ 'spec.weightBasedScalingIntervals': intervals }, { desired: 0 })).toMatchObject({
      vpaWeight: 100,
      replicas: 4,
    });
  });

  test('a restricted scale-down leaves scale-out to the HPA', () => {
    const advice = { recommended: { memory: '2G' } };
    expect(decide({ 'spec.hpa.scaleDown': OFF }, advice).reasons).toEqual(['UpdatePolicy']);
    expect(decide({ 'spec.hpa.scaleUp': OFF }, advice).requests.memory).toBe('2G');
    expect(decide({}, advice).reasons).toEqual(['UpdatePolicy']);
  });

  test('a request that its limit holds in place is no scaling', () => {
    const edits = { ...NO_HPA, ...policies({ containerName: '*', controlledValues: 'RequestsOnly' }) };
    const resources = { requests: { memory: '1024Mi' }, limits: { memory: '1Gi' } };
    expect(decide(edits, { resources, recommended: { memory: '2Gi' } })).toMatchObject({
      vpaScaled: false,
      ...resources,
    });
  });

  test('a DaemonSet takes the weight at minReplicas, and gets no replicas', () => {
    const edits = {
      'spec.targetRef.kind': 'DaemonSet',
      'spec.hpa.template.spec.minReplicas': 2,
      'spec.weightBasedScalingIntervals': [{ vpaWeight: 50, lastReplicaCount: 2 }],
    };
    expect(decide(edits, { desired: 6, recommended: { cpu: '200m' } })).toMatchObject({
      vpaWeight: 50,
      replicas: undefined,
      hpaScaled: false,
      requests: { cpu: '600m' },
    });
  });
});

describe('the record', () => {
  const of = (target) => ({
    recommendation: { containerRecommendations: [{ containerName: 'app', target }] },
  });

  test('has one entry per reason, with the unweighted recommendation, and the horizontal one last', () => {
    const edits = { ...weight(50), ...JUST_SCALED, 'spec.hpa.scaleDown.stabilizationDuration': '1h' };
    expect(
      decide(edits, { desired: 2, recommended: { cpu: 3, memory: '900M' } }).blockedScaling,
    ).toStrictEqual([
      { reason: 'UpdatePolicy', scalingStatus: { hpaStatus: {}, vpaStatus: of({ cpu: '3' }) } },
      { reason: 'MinChange', scalingStatus: { hpaStatus: {}, vpaStatus: of({ memory: '900M' }) } },
      {
        reason: 'StabilizationWindow',
        scalingStatus: { hpaStatus: { currentReplicas: 4, desiredReplicas: 3 }, vpaStatus: {} },
      },
    ]);
  });

  test('joins both axes under a shared reason', () => {
    const edits = { ...weight(50), 'spec.hpa.scaleDown': OFF, 'spec.vpa.scaleDown': OFF };
    expect(decide(edits, { desired: 2, recommended: { cpu: '100m' } }).blockedScaling).toStrictEqual([
      {
        reason: 'UpdatePolicy',
        scalingStatus: {
          hpaStatus: { currentReplicas: 4, desiredReplicas: 3 },
          vpaStatus: of({ cpu: '100m' }),
        },
      },
    ]);
  });

  test('of a scaling holds just the requests that were written', () => {
    expect(decide({}, { recommended: { cpu: '500m', memory: '999M' } }).appliedScaling).toStrictEqual({
      vpaStatus: of({ cpu: '500m' }),
    });
  });
});

test('a limit with a fraction of a byte is never exceeded', () => {
  const edits = { ...NO_HPA, ...policies({ containerName: '*', controlledValues: 'RequestsOnly' }) };
  const resources = { requests: { memory: '1Mi' }, limits: { memory: '1181116006400m' } };
  expect(decide(edits, { resources, recommended: { memory: '2Gi' } }).requests).toEqual(resources.limits);
});

test('a negative recommendation is ignored', () => {
  expect(decide({}, { recommended: { cpu: '-1' } })).toMatchObject({ vpaScaled: false, reasons: [] });
});

test('refuses a time that is none', () => {
  expect(() => decideScaling({ hvpa: sampleHvpa(), target: {}, now: 'noon' })).toThrow('now must be');
});

test('each axis moves towards its advice and never past it, and a request stays within its limit', async () => {
  const millicores = fc.integer({ min: 1, max: 100_000 });
  const between = (value, a, b) => Math.min(a, b) <= value && value <= Math.max(a, b);
  await fc.assert(
    fc.property(
      fc.nat(100),
      fc.integer({ min: 1, max: 10 }),
      millicores,
      millicores,
      fc.nat(5000),
      (share, desired, request, advice, gap) => {
        const resources = { requests: { cpu: `${request}m` }, limits: { cpu: `${request + gap}m` } };
        const { replicas, requests, limits } = decide(
          { ...weight(share), ...OVERRIDE },
          { desired, resources, recommended: { cpu: `${advice}m` } },
        );
        expect(between(replicas, 4, desired)).toBe(true);
        expect(between(Number(Quantity.parse(requests.cpu).milliValue()), request, advice)).toBe(true);
        expect(Quantity.parse(requests.cpu).cmp(limits.cpu)).toBeLessThanOrEqual(0);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
