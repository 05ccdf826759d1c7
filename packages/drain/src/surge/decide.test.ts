import { expect, it } from 'vitest';
import { decide } from './decide.ts';

const STATEFUL = { obstacle: { code: 'stateful-set', message: '' } };
const FAILED = { failedSurge: { code: 'replacement-not-ready', message: '' } };
const at = (place, hasAutoscaler = false) => ({ prospect: { place, reasons: [], hasAutoscaler } });
const LAST = { isReady: true, siblings: 'none', isGuarded: false, needsExtraPod: false, nodeReturns: false };
const DEFAULT = { surge: 'needed', otherwise: undefined, allowed: 'brief' };

it.each([
  ['a pod with a sibling that stays', { siblings: 'stay' }, {}, 'evict none'],
  ['an unready pod', { isReady: false }, {}, 'evict none'],
  ['a last pod with room', at('beside'), {}, 'surge none'],
  ['a last pod whose room is unknown', at('unknown'), {}, 'surge none'],
  ['a pod under a shut budget', { siblings: 'stay', needsExtraPod: true }, {}, 'surge none'],
  ['pods that a budget makes take turns', { siblings: 'leave', isGuarded: true }, {}, 'evict none'],
  ['a last pod with only itself in the way', at('after'), {}, 'evict brief no-surge'],
  ['the same, with no downtime allowed', at('after'), { allowed: 'none' }, 'refuse brief no-surge'],
  ['the same, with a surge asked for', at('after'), { surge: 'always' }, 'surge none no-surge'],
  ['a last pod with no room', at('no-room'), {}, 'surge none no-room'],
  ['the same, with all downtime allowed', at('no-room'), { allowed: 'lasting' }, 'evict lasting no-room'],
  ['the same, beside an autoscaler', at('no-room', true), { allowed: 'lasting' }, 'surge none no-room'],
  ['a last pod on the only node of its pool', at('own-node'), {}, 'surge none own-node'],
  ['the same, in a roll', { ...at('own-node'), nodeReturns: true }, {}, 'evict brief own-node'],
  ['the same, with an autoscaler', { ...at('own-node', true), nodeReturns: true }, {}, 'surge none own-node'],
  ['a last pod that cannot be created', at('refused'), { otherwise: 'evict' }, 'refuse lasting not-created'],
  ['a failed surge', FAILED, { otherwise: 'evict' }, 'refuse lasting not-available'],
  ['a failed surge that was asked for', FAILED, { surge: 'always' }, 'fail lasting not-available'],
  ['a failed surge that is no longer needed', { ...FAILED, siblings: 'stay' }, {}, 'evict none'],
  ['a stateful pod with room', { ...STATEFUL, ...at('after') }, {}, 'evict brief no-surge'],
  ['a stateful pod with no room', { ...STATEFUL, ...at('no-room', true) }, {}, 'refuse lasting no-room'],
  ['a stateful pod whose room is unknown', { ...STATEFUL, ...at('unknown') }, {}, 'evict unknown'],
  ['a pinned pod', { ...STATEFUL, ...at('own-node') }, {}, 'refuse lasting own-node'],
  [
    'a pinned pod in a roll',
    { ...STATEFUL, ...at('own-node'), nodeReturns: true },
    {},
    'evict brief own-node',
  ],
  ['the first of two stateful pods', { ...STATEFUL, ...at('after'), siblings: 'leave' }, {}, 'evict none'],
  ['the second of them', { ...STATEFUL, siblings: 'start' }, {}, 'wait none'],
  [
    'the second, once the first has failed',
    { ...STATEFUL, siblings: 'fail' },
    {},
    'refuse lasting not-available',
  ],
])('%s', (_title, situation, policy, expected) => {
  const { action, downtime, cause } = decide({ ...LAST, ...situation }, { ...DEFAULT, ...policy });
  expect([action, downtime, cause].filter(Boolean).join(' ')).toBe(expected);
});

const everyMix = (choices) =>
  Object.entries(choices).reduce(
    (mixes, [key, values]) => mixes.flatMap((mix) => values.map((value) => ({ ...mix, [key]: value }))),
    [{}],
  );

it('never evicts past what is allowed, and never refuses where everything is', () => {
  const [both, places] = [
    [false, true],
    ['beside', 'after', 'own-node', 'no-room', 'refused', 'not-replaced', 'unknown'],
  ];
  const situations = everyMix({
    isReady: both,
    isGuarded: both,
    needsExtraPod: both,
    nodeReturns: both,
    siblings: ['stay', 'leave', 'start', 'fail', 'none'],
    obstacle: [undefined, STATEFUL.obstacle],
    failedSurge: [undefined, FAILED.failedSurge],
    prospect: [undefined, ...places.map((place) => at(place).prospect)],
  });
  const tolerated = {
    none: ['none'],
    brief: ['none', 'brief', 'unknown'],
    lasting: ['none', 'brief', 'unknown', 'lasting'],
  };
  const policies = everyMix({
    surge: ['never', 'excluded', 'needed', 'always'],
    otherwise: [undefined, 'fail', 'evict'],
    allowed: Object.keys(tolerated),
  });
  const wrong = situations.flatMap((situation) =>
    policies.flatMap((policy) => {
      const { action, downtime } = decide(situation, policy);
      const isLast =
        situation.isReady && !situation.isGuarded && !['stay', 'leave'].includes(situation.siblings);
      const isWrong =
        (action === 'evict' &&
          (!tolerated[policy.allowed].includes(downtime) || (isLast && downtime === 'none'))) ||
        (action === 'refuse' && policy.allowed === 'lasting') ||
        (action === 'surge' && (situation.obstacle || policy.surge === 'never'));
      return isWrong ? [{ situation, policy, action }] : [];
    }),
  );
  expect(wrong.slice(0, 3)).toEqual([]);
});
