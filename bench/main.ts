import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';

const folder = join(import.meta.dirname, 'suites');
const suites = readdirSync(folder).map((file) => file.replace(/\.ts$/, ''));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : suites;
const unknown = wanted.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${suites.join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
for (const name of wanted) {
  console.log(`\n## ${name}`);
  // A process each, so that no suite inherits another's heap or compiled code.
  const { status } = spawnSync(process.execPath, ['--expose-gc', join(folder, `${name}.ts`)], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
