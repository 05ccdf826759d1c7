import { expect, test } from 'vitest';
import { createRecord, findRepeats, findUnrecordedScaling, SCALING_ANNOTATION } from './scaling-record.ts';
import { withScaling } from './status.ts';

const hvpaWith = (status, uid = 'uid') => ({ metadata: { uid }, status });
const annotated = (text) => ({ metadata: { annotations: { [SCALING_ANNOTATION]: text } } });
const requesting = (memory) => ({
  vpaStatus: { recommendation: { containerRecommendations: [{ containerName: 'app', target: { memory } }] } },
});

/** One scaling: the target after the first write, and the status after the second. */
function scale(status, memory, time) {
  const decision = { vpaScaled: true, vpaWeight: 100, appliedScaling: requesting(memory) };
  const record = createRecord(
    { hvpa: hvpaWith(status), target: {}, ...requesting(memory) },
    decision,
    new Date(time),
  );
  return {
    record,
    target: annotated(JSON.stringify(record)),
    status: withScaling(status, record, new Date(time)),
  };
}

const first = scale({}, '2G', '2025-01-01T12:00:00.100Z');

test.for([
  ['later', '2025-01-01T13:00:00Z'],
  ['within the same second', '2025-01-01T12:00:00.900Z'],
  ['on a clock that is behind', '2025-01-01T11:00:00Z'],
])('a second scaling %s is unrecorded until the status shows it', ([, time]) => {
  const second = scale(first.status, '3G', time);
  expect(findUnrecordedScaling(hvpaWith(first.status), second.target)).toEqual(second.record);
  expect(findUnrecordedScaling(hvpaWith(second.status), second.target)).toBeUndefined();
  // As after `kubectl rollout undo`.
  expect(findUnrecordedScaling(hvpaWith(second.status), first.target)).toBeUndefined();
});

test.for([
  ['the same recommendation', '2G', '12:00:59', {}, true],
  ['the same recommendation a minute later', '2G', '12:01:00', {}, false],
  ['a new recommendation', '3G', '12:00:01', {}, false],
  ['any recommendation after a record without steps', '3G', '12:00:01', { steps: undefined }, true],
  ['a record from the far future', '2G', '11:00:00', {}, false],
])('a step for %s', ([, memory, time, edits, vpa]) => {
  const target = annotated(JSON.stringify({ ...first.record, ...edits }));
  const input = { hvpa: hvpaWith(first.status), target, ...requesting(memory) };
  expect(findRepeats(input, Date.parse(`2025-01-01T${time as string}Z`))).toEqual({ hpa: false, vpa });
});

test('a record counts only for the Hvpa that wrote it', () => {
  expect(findUnrecordedScaling(hvpaWith(undefined), first.target)).toEqual(first.record);
  expect(findUnrecordedScaling(hvpaWith(undefined, 'recreated'), first.target)).toBeUndefined();
});

test.for([
  '',
  '{',
  'null',
  ...[
    { time: 'noon' },
    { vpaWeight: '100' },
    { appliedScaling: undefined },
    { appliedScaling: { lastScaleTime: 1 } },
    { appliedScaling: { hpaStatus: { desiredReplicas: 1.5 } } },
    { appliedScaling: { vpaStatus: 'large' } },
    { appliedScaling: requesting('plenty') },
  ].map((damage) => JSON.stringify({ ...first.record, ...damage })),
])('a malformed annotation is ignored (case %#)', (text) => {
  expect(findUnrecordedScaling(hvpaWith({}), annotated(text))).toBeUndefined();
});
