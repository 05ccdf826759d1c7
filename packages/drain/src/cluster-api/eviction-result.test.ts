import { expect, it } from 'vitest';
import messages from '../../vectors/drain-messages.json' with { type: 'json' };
import lists from '../../vectors/pod-list-strings.json' with { type: 'json' };
import { podListToString } from '../facts/pod-list-to-string.ts';
import { EvictionResult } from './eviction-result.ts';

const toPods = (keys) =>
  keys.map((key) => ({ metadata: { namespace: key.split('/')[0], name: key.split('/')[1] } }));
const withPods = (record) => Object.entries(record).map(([key, keys]) => [key, toPods(keys)]);

it.each([String, (time) => new Date(time)])(
  'words its condition message as Cluster API does (%#)',
  (asTime) => {
    for (const {
      result: { podsFailedEviction, ...others },
      startTime,
      expected,
    } of messages.cases) {
      const result = new EvictionResult({
        ...Object.fromEntries(withPods(others)),
        podsFailedEviction: new Map(withPods(podsFailedEviction)),
      });
      expect({
        drainCompleted: result.drainCompleted(),
        conditionMessage: result.conditionMessage(asTime(startTime)),
      }).toEqual(expected);
    }
  },
);

it('shortens pod lists as Cluster API does', () => {
  for (const { pods, n, expected } of lists.cases) expect(podListToString(toPods(pods), n)).toBe(expected);
});
