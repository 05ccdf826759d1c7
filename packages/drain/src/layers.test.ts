import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const files = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' }).filter(
  (file) => file.endsWith('.ts') && !file.includes('.test'),
);
const imports = new Map(
  files.map((file) => [
    file,
    [...readFileSync(join(import.meta.dirname, file), 'utf8').matchAll(/from '(\.[^']+)'/g)].map(([, path]) =>
      join(dirname(file), path),
    ),
  ]),
);

it('no import runs in a circle, not even of types', () => {
  const cleared = new Set();
  const circles = [];
  const visit = (file, path) => {
    if (path.includes(file)) return void circles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (cleared.has(file)) return;
    for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
    cleared.add(file);
  };
  for (const file of files) visit(file, []);
  expect([...imports.values()].flat().length).toBeGreaterThan(100);
  expect(circles).toEqual([]);
});

it.each([
  ['facts/', /^facts\//],
  ['filters/', /^(facts|filters)\//],
  ['live/', /^(facts|live)\//],
  ['surge/decide.ts', /^$/],
  ['workloads/', /^(facts|live|workloads)\/|^(report|surge\/decide)\.ts/],
  ['evict/', /^(?!node|fleet|plan|placement|surge\/(?!decide))/],
  ['surge/', /^(?!node|fleet|plan\/)/],
  ['node/', /^(?!fleet|plan\/)/],
])('%s imports only what lies below it', (prefix, allowed) => {
  const own = files.filter((file) => file.startsWith(prefix));
  expect(own).not.toEqual([]);
  expect(own.flatMap((file) => imports.get(file)).filter((path) => !allowed.test(path))).toEqual([]);
});
