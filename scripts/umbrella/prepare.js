// Builds the umbrella package for an install from git. Plain JavaScript, as that may run on Node 20.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// pnpm runs this on everyday installs in the workspace, and for a git dependency it runs `prepack` itself.
// npm runs no `prepack` for a git dependency, but runs this twice.
if (!existsSync('node_modules/.pnpm') && !existsSync('dist'))
  execSync('npm run prepack', { stdio: 'inherit' });
