import { expect, it } from 'vitest';
import { freeze } from './frozen.ts';

it('freezes to any depth, and ends on a cycle', () => {
  const innermost = { nothing: null, root: {} };
  let root: object = innermost;
  for (let depth = 0; depth < 50_000; depth++) root = { list: [root] };
  innermost.root = root;
  freeze(root);
  expect(Object.isFrozen(innermost)).toBe(true);
});
