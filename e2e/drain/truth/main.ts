import { parseArgs } from 'node:util';
import { simulateNodes, startTestEnv } from '@keelson/testenv';
import { measureTruth } from './trial.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    pods: { type: 'string', default: '1000' },
    'max-load': { type: 'string', default: '80' },
    'max-seconds': { type: 'string', default: '3600' },
  },
});
const numbers = [values.seed, values.pods, values['max-load'], values['max-seconds']].map(Number);
const [seed, pods, maxLoad, maxSeconds] = numbers;
if (!numbers.every((value) => Number.isSafeInteger(value) && value > 0)) {
  console.error(
    'Usage: ./dev truth [--seed 1] [--pods 1000] [--max-load 80] [--max-seconds 3600]. Each is a positive integer.',
  );
  process.exit(2);
}

const env = await startTestEnv({ scheduler: true, nodeLifecycle: true });
try {
  const sim = await simulateNodes(env.client, { bindClaims: true, terminateAfterMs: 100 });
  const truth = await measureTruth(env.client, sim, {
    seed,
    pods,
    maxLoad,
    maxSeconds,
    concurrency: 8,
    onDrain: ({ name, answers, strandedInPlan, strandedInFact }) =>
      console.log(
        `${name}: ${answers.length} replaced, ${answers.filter(({ result }) => result === 'tight').length} tight, ${strandedInPlan} planned as stranded, ${strandedInFact} Pending`,
      ),
  });
  await sim.stop();
  console.dir(truth, { depth: null });
  const percent = (part, whole) => `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;
  const { replaced, decided, results, pendingThoughFits, scheduledThoughStuck } = truth;
  const targets = [
    [
      `nowhere or pinned, but scheduled: ${percent(scheduledThoughStuck.length, results.nowhere + results.pinned)}`,
      scheduledThoughStuck.length === 0,
    ],
    [
      `fits, but Pending: ${percent(pendingThoughFits.length, results.fits)}`,
      pendingThoughFits.length <= results.fits / 100,
    ],
    [`fits, nowhere or pinned: ${percent(decided, replaced)}`, decided >= replaced * 0.9],
  ];
  for (const [text, isMet] of targets) console.log(`${text}: ${isMet ? 'met' : 'MISSED'}`);
  process.exitCode = targets.every(([, isMet]) => isMet) ? 0 : 1;
} finally {
  await env.stop();
}
