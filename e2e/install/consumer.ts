import { cp, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { ROOT } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';

/** A user's project outside the checkout. */
export interface Consumer {
  readonly folder: string;
  /** Runs a program in the project, with its own Node first on PATH. */
  run(program: string, args: readonly string[], variables?: NodeJS.ProcessEnv): Promise<string>;
  write(file: string, text: string): Promise<void>;
}

/** Copies one of the projects in `hosts/`. */
export async function createConsumer(host: string, folder: string, node: string): Promise<Consumer> {
  const env = { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env['PATH']}` };
  const consumer: Consumer = {
    folder,
    run: (program, args, variables) => run(program, args, { cwd: folder, env: { ...env, ...variables } }),
    write: (file, text) => writeFile(join(folder, file), text),
  };
  await cp(join(import.meta.dirname, 'hosts', host), folder, { recursive: true });
  return consumer;
}

/** Commits the working tree to a new repository, so that edits count before they are committed here. */
export async function createGitUrl(folder: string): Promise<string> {
  await run('git', ['init', '--quiet', '--bare', folder]);
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap(
    (one) => ['-c', one],
  );
  const git = (...args: string[]): Promise<string> =>
    run('git', [...settings, '--git-dir', folder, '--work-tree', ROOT, ...args], { cwd: ROOT });
  await git('add', '--all');
  await git('commit', '--quiet', '--no-verify', '--message', 'Snapshot');
  return `git+file://${folder}`;
}
