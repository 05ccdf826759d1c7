import { parseArgs } from 'node:util';
import { simulateNodes, startTestEnv } from '@keelson/testenv';
import { measureTruth } from './trial.ts';

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, clusters: { type: 'string', default: '30' } },
});
const [seed, clusters] = [Number(values.seed), Number(values.clusters)];
if (!Number.isSafeInteger(seed) || !Number.isSafeInteger(clusters) || clusters < 1) {
  console.error('Usage: ./dev truth [--seed 1] [--clusters 30]. Both are whole numbers.');
  process.exit(2);
}

const env = await startTestEnv({ scheduler: true, nodeLifecycle: true });
try {
  const sim = await simulateNodes(env.client, { bindClaims: true, terminateAfterMs: 100 });
  const truth = await measureTruth(env.client, sim, {
    seed,
    clusters,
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
