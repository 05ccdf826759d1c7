import { delimiter, join } from 'node:path';
import { ROOT } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';

/** A program on PATH whose `--version` fits, or else the conda-forge package, installed into `.tools/`. */
export async function findTool(program: string, version: RegExp, condaPackage: string): Promise<string> {
  const prefix = join(ROOT, '.tools', condaPackage.replace('=', '-'));
  for (const folder of [join(prefix, 'bin'), ...(process.env['PATH'] ?? '').split(delimiter)]) {
    const path = join(folder, program);
    if (version.test(await run(path, ['--version']).catch(() => ''))) return path;
  }
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', condaPackage];
  await run('micromamba', args).catch((cause: unknown) => {
    throw new Error(`This test needs ${condaPackage} on PATH, or micromamba to fetch it.`, { cause });
  });
  return join(prefix, 'bin', program);
}
