import { PassThrough } from 'node:stream';
import { expect, it } from 'vitest';
import { showProgress } from './progress.ts';

it.each([false, true])('shows a clean-up step that failed (on a terminal: %s)', (isTTY) => {
  let output = '';
  const stream = Object.assign(new PassThrough(), { isTTY, write: (text) => (output += text) });
  const report = { drained: false, durationMs: 1200, warnings: ['could not roll back'] };
  showProgress(stream)({ type: 'finished', node: 'a', report });
  expect(output).toMatch(/not drained after 1.2 s[^]*warning: could not roll back/);
});
