import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PACKAGES, ROOT, tarballOf } from './workspace.ts';

function pnpm(...args: string[]): void {
  execFileSync('pnpm', args, { cwd: ROOT, encoding: 'utf8' });
}

const destination = join(ROOT, 'packs');
rmSync(destination, { recursive: true, force: true });
pnpm('run', 'build');
// pnpm adds the LICENSE of the workspace, and points each manifest at dist/.
pnpm('--filter', './packages/*', 'pack', '--pack-destination', destination);
for (const name of PACKAGES) console.log(relative(ROOT, tarballOf(name)));
