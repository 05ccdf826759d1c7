import { PassThrough } from 'node:stream';
import { expect, it } from 'vitest';
import { showProgress } from './progress.ts';

function outputFor(event, isTTY = false) {
  let output = '';
  const stream = Object.assign(new PassThrough(), { isTTY, write: (text) => (output += text) });
  showProgress(stream)({ node: 'a', ...event });
  return output;
}

it.each([false, true])('shows a clean-up step that failed (on a terminal: %s)', (isTTY) => {
  const report = { drained: false, durationMs: 1200, warnings: ['could not roll back'] };
  expect(outputFor({ type: 'finished', report }, isTTY)).toMatch(
    /not drained after 1.2 s[^]*warning: could not roll back/,
  );
});

it("escapes control characters in a volume's name", () => {
  expect(outputFor({ type: 'waiting', for: 'volumes', names: ['disk\u001b[2J'] })).toBe(
    'a: waiting for volumes: disk\\u001b[2J\n',
  );
});
