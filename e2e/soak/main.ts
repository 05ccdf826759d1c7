import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { soak } from './soak.ts';

const { values, positionals } = parseArgs({
  options: {
    seconds: { type: 'string', default: '300' },
    operations: { type: 'string', default: '0' },
    sabotage: { type: 'boolean', default: false },
  },
  allowPositionals: true,
});
const seed = positionals[0] ?? String(randomInt(1_000_000));
const operations = Number(values.operations);
const seconds = Number(values.seconds);
if (!(seconds >= 0 && seconds <= 86_400 && operations >= 0)) {
  console.error('Usage: ./dev soak [seed] [--seconds 0..86400] [--operations N] [--sabotage]');
  process.exit(2);
}

console.log(`Fault run with seed ${seed}`);
const { findings, counts } = await soak({
  seed,
  seconds,
  operations,
  sabotage: values.sabotage,
  log: console.log,
});
console.log(counts);
for (const [check, problems] of Object.entries(findings)) {
  console.log(`${problems.size === 0 ? 'ok    ' : 'FAILED'} ${check}`);
  for (const problem of problems) console.log(`         ${problem}`);
  if (problems.size > 0) process.exitCode = 1;
}
