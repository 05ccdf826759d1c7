// What it costs a project to adopt the packed packages, as installed by npm. Each sample is a new process.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTestEnv } from '@keelson/testenv';
import { ROOT, tarballOf } from '../../scripts/workspace.ts';
import { compare } from '../harness/measure.ts';
import { report } from '../harness/report.ts';

const HELPERS = ['drain', 'nodeops', 'controller-ref', 'cloneset-utils', 'apiclient'];
const IMPORT = `
  const start = performance.now();
  await Promise.all(process.argv.slice(2).map((name) => import(name)));
  console.log(performance.now() - start);`;
const FIRST_REQUESTS = {
  keelson: `
    import { connect, Namespaces } from '@keelson/core';
    await (await connect({ path: process.argv[2] })).get(Namespaces, { name: 'default' });`,
  'client-node': `
    import { CoreV1Api, KubeConfig } from '@kubernetes/client-node';
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromFile(process.argv[2]);
    await kubeConfig.makeApiClient(CoreV1Api).readNamespace({ name: 'default' });`,
};
const PRINT_USAGE = `console.log(JSON.stringify({ ms: performance.now(), MB: process.resourceUsage().maxRSS / 1024 }));`;

const folder = mkdtempSync(join(tmpdir(), 'keelson-drop-in-'));
const run = (program: string, args: string[], cwd = folder): string =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
const install = (packages: string[]): string =>
  run('npm', ['install', '--prefer-offline', '--no-audit', ...packages]);

function reportSize(workload: string, bytes: number, limit: number): void {
  const figures = { keelson: bytes / 2 ** 20, limit };
  report({ workload, unit: 'MB', figures, ratio: { of: 'keelson', to: 'limit', target: 1 } });
}

async function measureImport(): Promise<void> {
  writeFileSync(join(folder, 'import.mjs'), IMPORT);
  const importing = (names: string[]) => async () => Number(run(process.execPath, ['import.mjs', ...names]));
  const figures = await compare(
    {
      keelson: importing(HELPERS.map((name) => `@keelson/${name}`)),
      'client-node': importing(['@kubernetes/client-node']),
    },
    { rounds: 15 },
  );
  const ratio = { of: 'keelson', to: 'client-node', target: 0.12 };
  report({ workload: 'Importing the five helper packages', unit: 'ms', figures, ratio });
}

async function measureFirstReply(
  kubeconfigPath: string,
  what: string,
  unit: 'ms' | 'MB',
  rounds: number,
): Promise<void> {
  const starting = (name: keyof typeof FIRST_REQUESTS) => async () => {
    writeFileSync(join(folder, 'first.mjs'), FIRST_REQUESTS[name] + PRINT_USAGE);
    // Linux counts the parent's memory into a child's peak, so a small shell starts it.
    const printed = run('sh', ['-c', '"$0" first.mjs "$1"; exit', process.execPath, kubeconfigPath]);
    return (JSON.parse(printed) as Record<typeof unit, number>)[unit];
  };
  const figures = await compare(
    { keelson: starting('keelson'), 'client-node': starting('client-node') },
    { rounds },
  );
  const ratio = { of: 'keelson', to: 'client-node', target: 0.5 };
  report({ workload: `From process start to the first reply, ${what}`, unit, figures, ratio });
}

try {
  run('pnpm', ['run', 'pack'], ROOT);
  writeFileSync(join(folder, 'package.json'), '{}');
  install(['core', 'cloneset-utils'].map(tarballOf));
  reportSize('cloneset-utils and core, installed', parseInt(run('du', ['-sk', 'node_modules'])) * 1024, 5);

  const example = join(ROOT, 'examples/database-operator');
  run('pnpm', ['run', 'build'], example);
  reportSize("The database operator's bundle", statSync(join(example, 'dist/operator.mjs')).size, 3);

  install([...HELPERS.map(tarballOf), '@kubernetes/client-node@2']);
  await measureImport();
  const env = await startTestEnv();
  try {
    await measureFirstReply(env.kubeconfigPath, 'time', 'ms', 9);
    await measureFirstReply(env.kubeconfigPath, 'peak RSS', 'MB', 3);
  } finally {
    await env.stop();
  }
} finally {
  rmSync(folder, { recursive: true });
}
