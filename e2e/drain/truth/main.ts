import { parseArgs } from 'node:util';
import { simulateNodes, startTestEnv } from '@keelson/testenv';
import { measureTruth, tally } from './trial.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    pods: { type: 'string', default: '1000' },
    workloads: { type: 'string', default: '500' },
    'max-load': { type: 'string', default: '80' },
    'max-seconds': { type: 'string', default: '3600' },
  },
});
const numbers = [values.seed, values.pods, values.workloads, values['max-load'], values['max-seconds']].map(
  Number,
);
const [seed, pods, workloads, maxLoad, maxSeconds] = numbers;
if (!numbers.every((value) => Number.isSafeInteger(value) && value > 0)) {
  console.error(
    'Usage: ./dev truth [--seed 1] [--pods 1000] [--workloads 500] [--max-load 80] [--max-seconds 3600]. Each is a positive integer.',
  );
  process.exit(2);
}

const env = await startTestEnv({ scheduler: true, nodeLifecycle: true });
try {
  const sim = await simulateNodes(env.client, { bindClaims: true, terminateAfterMs: 100 });
  const { downtimes, underDefaults, ...truth } = await measureTruth(env.client, sim, {
    seed,
    pods,
    workloads,
    maxLoad,
    maxSeconds,
    concurrency: 8,
    onDrain: ({ name, mode, verdict, failure, answers, downtimes }) =>
      console.log(
        `${name} (${mode}, ${verdict}): ${failure ?? `${answers.length} pods, ${downtimes.length} workloads`}`,
      ),
  });
  await sim.stop();
  const pairs = (list) => tally(list, ({ planned, seen }) => `${planned}, ${seen}`);
  const planned = (downtime) => downtimes.filter((one) => one.planned === downtime);
  const downThoughNone = planned('none').filter(({ seen }) => seen !== 'stayed up');
  const downThoughBrief = planned('brief').filter(({ seen }) => seen === 'stayed down');
  const downtime = { all: pairs(downtimes), underDefaults: pairs(underDefaults) };
  console.dir({ ...truth, downtime, downThoughNone, downThoughBrief }, { depth: null });
  const percent = (part, whole) => `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;
  const { replaced, decided, results, pendingThoughFits, scheduledThoughStuck } = truth;
  const targets = [
    [`workloads observed under the defaults: ${underDefaults.length}`, underDefaults.length >= workloads],
    [
      `none, but went down: ${percent(downThoughNone.length, planned('none').length)}`,
      downThoughNone.length === 0,
    ],
    [
      `brief, but stayed down: ${percent(downThoughBrief.length, planned('brief').length)}`,
      downThoughBrief.length <= planned('brief').length / 100,
    ],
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
