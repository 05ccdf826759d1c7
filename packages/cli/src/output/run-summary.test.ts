import { expect, it } from 'vitest';
import { summarizeRun } from './run-summary.ts';

const rolled = { node: 'a', outcome: 'drained' };
const finished = { node: 'b', outcome: 'drained', skipped: 'finished' };
const cordoned = {
  node: 'c',
  outcome: 'not-started',
  skipped: 'cordoned',
  message: 'It is cordoned by kubectl.',
};

it.each([
  [[rolled], ['Done: 1 of 1 node in 5s.']],
  [[rolled, finished], ['Done: 1 of 2 nodes in 5s. 1 was already finished by this run.']],
  [
    [finished, finished],
    ['Done: 0 of 2 nodes in 5s. 2 were already finished by this run. To do them again, give a new --run ID.'],
  ],
  [[cordoned], ['Done: 0 of 1 node in 5s.', 'Skipped: c. It is cordoned by kubectl.']],
])('counts only the nodes that it worked on, and accounts for the others: %#', (results, lines) => {
  expect(summarizeRun(results, 5000)).toEqual(lines);
});

it('says how to roll a pool again whose nodes the run has all replaced', () => {
  const joined = { outcome: 'not-started', skipped: 'joined', message: 'It joined after the run began.' };
  expect(
    summarizeRun(
      ['a', 'b'].map((node) => ({ ...joined, node })),
      5000,
    ),
  ).toEqual([
    'Done: 0 of 2 nodes in 5s. To include nodes that are newer than this run, give a new --run ID.',
    'Skipped: a, b. Each joined after the run began.',
  ]);
});

it('rounds its time up, as it does that of an outage', () => {
  expect(summarizeRun([rolled], 990)).toEqual(['Done: 1 of 1 node in 1s.']);
});
