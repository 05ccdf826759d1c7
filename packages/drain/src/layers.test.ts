import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const LAYERS = ['facts', 'filters', 'placement', 'engine', 'options.ts', 'features'];
const ENTRY_POINTS = LAYERS.length;

function layerOf(path) {
  const index = LAYERS.indexOf(path.split('/')[0]);
  return index === -1 ? ENTRY_POINTS : index;
}

it('no import runs upwards', () => {
  const files = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' });
  const imports = files
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
    .flatMap((file) =>
      [...readFileSync(join(import.meta.dirname, file), 'utf8').matchAll(/from '(\.[^']+)'/g)].map(
        ([, path]) => [file, join(dirname(file), path)],
      ),
    );
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(([file, imported]) => layerOf(imported) > layerOf(file))).toEqual([]);
});
