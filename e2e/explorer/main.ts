import { parseArgs } from 'node:util';
import {
  type Access,
  exploreFaults,
  type ExploreReport,
  type FaultFailure,
  type TestEnv,
} from '@keelson/testenv';
import { installOperator } from '../support/install-operator.ts';
import { startSubjectEnv, SUBJECTS } from './subjects.ts';

const { values, positionals } = parseArgs({
  options: {
    repeats: { type: 'string', default: '1' },
    concurrency: { type: 'string', default: '1' },
    replay: { type: 'string' },
    'least-rights': { type: 'boolean' },
  },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(SUBJECTS);
const repeats = Number(values.repeats);
if (!(repeats >= 1) || !names.every((name) => name in SUBJECTS)) {
  console.error(
    `Usage: ./dev explore [${Object.keys(SUBJECTS).join(' | ')}]... [--repeats N] [--concurrency N] [--replay JSON] [--least-rights]`,
  );
  process.exit(2);
}

async function explore(env: TestEnv, name: string, user?: Access): Promise<ExploreReport> {
  const start = performance.now();
  const report = await exploreFaults(env, {
    concurrency: Number(values.concurrency),
    ...SUBJECTS[name]!,
    replay: values.replay ? (JSON.parse(values.replay) as FaultFailure) : undefined,
    user,
  });
  const { verdict, runs, failures, unconfirmed, unreached, forbidden } = report;
  const seconds = ((performance.now() - start) / 1000).toFixed(0);
  console.log(
    `${name}${user ? ' with limited rights' : ''}: ${verdict}, ${runs} runs in ${seconds} s, ` +
      `${unconfirmed.length} unconfirmed, ${unreached.length} unreached`,
  );
  for (const { message } of failures) console.log(message);
  for (const { message } of unconfirmed) console.log(`Unconfirmed: ${message}`);
  if (forbidden.length > 0) console.log(`  Forbidden: ${forbidden.join(', ')}`);
  if (verdict !== 'passed' || forbidden.length > 0) process.exitCode = 1;
  return report;
}

for (const name of names) {
  const env = await startSubjectEnv(SUBJECTS[name]);
  const { operator } = SUBJECTS[name]!;
  const user = operator && (await installOperator(env, operator));
  const { ignored, rules } = await explore(env, name, user);
  console.log(`  Not compared: ${ignored.join(', ') || 'nothing'}`);
  for (const { resources = [], verbs } of rules)
    console.log(`  Needs ${verbs.join(', ')} on ${resources.join(', ')}`);
  if (values['least-rights']) await explore(env, name, await env.createUser({ rules }));
  for (let repeat = 1; repeat < repeats; repeat++) await explore(env, name, user);
  await env.stop();
}
