import { expect, test } from 'vitest';
import { podSelectorOf } from '../api/target.ts';
import { Suspects } from './suspects.ts';

const selector = { matchLabels: { app: 'shop' } };
const [first, second] = ['first', 'second'].map((name) => ({ namespace: 'a', name }));
const evicted = (metadata = {}, spec = { nodeName: 'node' }) => ({
  metadata: { namespace: 'a', labels: { app: 'shop' }, ...metadata },
  spec,
  status: { reason: 'Evicted' },
});

test('a pod goes to the first Hvpa of its namespace that selects it, if it has a node', () => {
  const suspects = new Suspects();
  for (const key of [first, second]) suspects.track(key, selector, () => [evicted()]);
  expect([first, second].map((key) => suspects.podsOf(key).length)).toEqual([1, 0]);
  expect(suspects.report(evicted())).toEqual([first]);
  for (const pod of [
    evicted({ namespace: 'b' }),
    evicted({ labels: {} }),
    evicted({}, {}),
    { ...evicted(), status: {} },
  ]) {
    expect(suspects.report(pod)).toEqual([]);
  }
  suspects.forget(first);
  expect(suspects.report(evicted())).toEqual([second]);
});

test('earlier pods are taken on once, and only the latest are kept', () => {
  const suspects = new Suspects();
  const pods = Array.from({ length: 300 }, (_, index) => evicted({ name: `pod-${index}` }));
  suspects.track(first, selector, () => pods);
  expect(suspects.podsOf(first)).toEqual(pods.slice(-256));
  suspects.dismiss(first, pods);
  suspects.track(first, selector, () => pods);
  expect(suspects.podsOf(first)).toEqual([]);
});

test('two caches share nothing', () => {
  new Suspects().track(first, selector, () => []);
  expect(new Suspects().report(evicted())).toEqual([]);
});

test("a ReplicationController's flat selector is matchLabels, and a target without one gives none", () => {
  expect(podSelectorOf('ReplicationController', { spec: { selector: { app: 'shop' } } })).toEqual(selector);
  expect(podSelectorOf('ReplicationController', { spec: { selector: {} } })).toBeUndefined();
  expect(podSelectorOf('Deployment', { spec: {} })).toBeUndefined();
});
