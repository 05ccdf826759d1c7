import { ROOT } from '../../scripts/workspace.ts';
import { run } from '../support/run.ts';

/** The global set-up of the tests that look at what users get. */
export async function setup(): Promise<void> {
  await run('pnpm', ['run', 'pack'], { cwd: ROOT });
}
