// Each sample is a new process that imports the packed packages, as installed by npm.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, tarballOf } from '../../scripts/workspace.ts';
import { compare, type Contender } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

const HELPERS = ['drain', 'nodeops', 'controller-ref', 'cloneset-utils', 'apiclient'];
const PROGRAM = `
  const start = performance.now();
  await Promise.all(process.argv.slice(2).map((name) => import(name)));
  console.log(performance.now() - start);`;

const folder = mkdtempSync(join(tmpdir(), 'keelson-import-cost-'));
const run = (program: string, args: string[], cwd = folder): string =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

function importing(...names: string[]): Contender {
  return async () => Number(run(process.execPath, ['measure.mjs', ...names]));
}

try {
  run('pnpm', ['run', 'pack'], ROOT);
  writeFileSync(join(folder, 'package.json'), '{}');
  writeFileSync(join(folder, 'measure.mjs'), PROGRAM);
  const tarballs = ['core', ...HELPERS].map(tarballOf);
  run('npm', ['install', '--prefer-offline', '--no-audit', ...tarballs, '@kubernetes/client-node@2']);
  const figures = await compare(
    {
      keelson: importing(...HELPERS.map((name) => `@keelson/${name}`)),
      'client-node': importing('@kubernetes/client-node'),
    },
    { rounds: 15 },
  );
  const ratio = { of: 'keelson', to: 'client-node', target: 0.15 };
  report({ workload: 'Importing the five helper packages', unit: 'ms', figures, ratio });
} finally {
  rmSync(folder, { recursive: true });
}
