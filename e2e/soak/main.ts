import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { soak } from './soak.ts';

const { values, positionals } = parseArgs({
  options: {
    seconds: { type: 'string', default: '300' },
    operations: { type: 'string', default: '0' },
    'max-seconds': { type: 'string', default: 'Infinity' },
    sabotage: { type: 'boolean', default: false },
  },
  allowPositionals: true,
});
const seed = positionals[0] ?? String(randomInt(1_000_000));
const operations = Number(values.operations);
const seconds = Number(values.seconds);
const maxSeconds = Number(values['max-seconds']);
if (!(maxSeconds >= 0 && seconds >= 0 && seconds <= 86_400 && operations >= 0)) {
  console.error(
    'Usage: ./dev soak [seed] [--seconds 0..86400] [--operations N] [--max-seconds N] [--sabotage]',
  );
  process.exit(2);
}

console.log(`Fault run with seed ${seed}`);
const { findings, counts } = await soak({
  seed,
  seconds,
  operations,
  maxSeconds,
  sabotage: values.sabotage,
  log: console.log,
});
console.log(counts);
if (counts.operations.total < operations) {
  console.log(`FAILED to reach ${operations} operations within --max-seconds`);
  process.exitCode = 1;
}
for (const [check, problems] of Object.entries(findings)) {
  console.log(`${problems.size === 0 ? 'ok    ' : 'FAILED'} ${check}`);
  for (const problem of problems) console.log(`         ${problem}`);
  if (problems.size > 0) process.exitCode = 1;
}
