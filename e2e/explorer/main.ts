import { parseArgs } from 'node:util';
import { exploreFaults, type FaultFailure } from '@keelson/testenv';
import { startSubjectEnv, SUBJECTS } from './subjects.ts';

const { values, positionals } = parseArgs({
  options: {
    repeats: { type: 'string', default: '1' },
    concurrency: { type: 'string', default: '1' },
    replay: { type: 'string' },
  },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(SUBJECTS);
const repeats = Number(values.repeats);
if (!(repeats >= 1) || !names.every((name) => name in SUBJECTS)) {
  console.error(
    `Usage: ./dev explore [${Object.keys(SUBJECTS).join(' | ')}]... [--repeats N] [--concurrency N] [--replay JSON]`,
  );
  process.exit(2);
}

const env = await startSubjectEnv();
for (const name of names) {
  for (let repeat = 0; repeat < repeats; repeat++) {
    const subject = SUBJECTS[name]!;
    const start = performance.now();
    const report = await exploreFaults(env, {
      concurrency: Number(values.concurrency),
      ...subject,
      replay: values.replay ? (JSON.parse(values.replay) as FaultFailure) : undefined,
    });
    const { verdict, runs, failures, unconfirmed, unreached, ignored } = report;
    const seconds = ((performance.now() - start) / 1000).toFixed(0);
    console.log(
      `${name}: ${verdict}, ${runs} runs in ${seconds} s, ${unconfirmed.length} unconfirmed, ${unreached.length} unreached`,
    );
    if (repeat === 0) console.log(`  Not compared: ${ignored.join(', ') || 'nothing'}`);
    for (const { message } of failures) console.log(message);
    for (const { message } of unconfirmed) console.log(`Unconfirmed: ${message}`);
    if (verdict !== 'passed') process.exitCode = 1;
  }
}
await env.stop();
