import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { it } from 'vitest';

it(
  'the demo foresees a stranded pod, and moves its single replica with no gap',
  { timeout: 240_000 },
  async ({ expect }) => {
    const demo = join(import.meta.dirname, '../../examples/demo/main.ts');
    const { stdout, stderr } = await promisify(execFile)(process.execPath, [demo]);
    expect(stderr).toBe('');
    expect(stdout).toMatch(
      /db-0 +refuse +nowhere [^]*db would stay down[^]*Verdict: blocked[^]*db goes down briefly[^]*worker-1 \(cordoned\) +logs\n[^]*checkout: 1\n$/,
    );
  },
);
