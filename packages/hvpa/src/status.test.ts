import { expect, test } from 'vitest';
import { sampleHvpa } from './sample.test-support.ts';
import { withError, withOutcome, withoutError, withScaling } from './status.ts';

const now = new Date('2025-01-01T12:00:00.789Z');

test("a scaling spends the override, omits a weight of 0, and keeps the other axis' record", () => {
  const vpaStatus = { recommendation: {} };
  const before = { overrideScaleUpStabilization: true, vpaWeight: 100, lastScaling: { vpaStatus } };
  const hpaStatus = { currentReplicas: 1, desiredReplicas: 2 };
  expect(withScaling(before, { vpaWeight: 0, appliedScaling: { hpaStatus } }, now)).toStrictEqual({
    hpaWeight: 100,
    lastScaling: { lastScaleTime: '2025-01-01T12:00:00Z', hpaStatus, vpaStatus },
  });
});

test('the blocked list is replaced only by a pass that blocked something', () => {
  const after = (blockedScaling) =>
    withOutcome({ lastBlockedScaling: [{ reason: 'Weight' }] }, sampleHvpa().spec, { blockedScaling })
      .lastBlockedScaling;
  expect(after([])).toEqual([{ reason: 'Weight' }]);
  expect(after([{ reason: 'MinChange' }])).toEqual([{ reason: 'MinChange' }]);
});

test("validation clears its own error, but not the server's", () => {
  expect(withoutError(withError({}, 'Validate', 'bad', now), 'Validate')).toEqual({});
  expect(withoutError(withError({}, 'ReconcileChildren', 'bad', now), 'Validate')).toHaveProperty(
    'lastError',
  );
});
