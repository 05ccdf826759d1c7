import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { drainRbacRules } from '@keelson/drain';
import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';

const read = (path) => readFileSync(join(import.meta.dirname, '../..', path), 'utf8');
const rulesIn = (text) =>
  parseAllDocuments(text)
    .map((document) => document.toJS())
    .find(({ kind }) => kind === 'ClusterRole').rules;

it("the role in drain's README is the one that the package exports", () => {
  expect(rulesIn(/```yaml\n([^]*?)```/.exec(read('packages/drain/README.md'))[1])).toEqual(drainRbacRules());
});
