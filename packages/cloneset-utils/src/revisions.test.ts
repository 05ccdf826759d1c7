import { expect, it } from 'vitest';
import vectors from '../vectors/revision-hashes.json' with { type: 'json' };
import { equalToRevisionHash, nextRevision, splitPodsByRevision, writeRevisionHash } from './revisions.ts';

const namesOf = (pods) => pods.map((pod) => pod.metadata.name);
const operations = {
  equal: ({ pod, hash }) => equalToRevisionHash(pod, hash),
  write({ pod, hash, shortHash }) {
    writeRevisionHash(pod, hash, { shortHash });
    return { labels: pod.metadata.labels };
  },
  split({ pods, hash }) {
    const { matched, unmatched } = splitPodsByRevision(pods, hash);
    return { matched: namesOf(matched), unmatched: namesOf(unmatched) };
  },
};

it('compares, writes and splits by hash as Go does', () => {
  for (const input of vectors.cases) {
    expect(operations[input.op](structuredClone(input)), JSON.stringify(input)).toEqual(input.expected);
  }
});

it.for([
  [52, `${'w'.repeat(52)}-5d8f7c9b64`],
  [53, '5d8f7c9b64'],
])('writes a valid label for a set with a name of %i characters', ([length, label]) => {
  const [pod, hash] = [{}, `${'w'.repeat(length)}-5d8f7c9b64`];
  writeRevisionHash(pod, hash);
  expect(pod.metadata.labels['controller-revision-hash']).toBe(label);
  expect(equalToRevisionHash(pod, hash)).toBe(true);
});

it('does not write into labels that a pod shares with its template', () => {
  const labels = { app: 'web' };
  writeRevisionHash({ metadata: { labels } }, 'web-abc');
  expect(labels).toEqual({ app: 'web' });
});

it.each([
  [[], 1],
  [[1, 2], 3],
  [[7, 2, 5], 8],
])('numbers the revision after %j as %i', (numbers, next) => {
  expect(nextRevision(numbers.map((revision) => ({ revision })))).toBe(next);
});
