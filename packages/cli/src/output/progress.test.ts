import { stripVTControlCharacters } from 'node:util';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { showProgress } from './progress.ts';
import { Screen } from './screen.ts';

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubEnv('TERM', 'xterm');
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function start(isTTY) {
  const stream = { isTTY, columns: 80, rows: 24, output: '', write: (text) => (stream.output += text) };
  const screen = new Screen(stream);
  const progress = showProgress(screen, 'Roll', new AbortController().signal);
  /** The live part, as it is drawn again below a printed line. */
  const frameAfter = (ms) => {
    vi.advanceTimersByTime(ms);
    stream.output = '';
    screen.print(['mark']);
    return stripVTControlCharacters(stream.output).split('\n').slice(1, -1);
  };
  return { stream, progress, frameAfter };
}

function outputFor(event, isTTY = false) {
  const { stream, progress } = start(isTTY);
  progress.onDrain({ node: 'a', ...event });
  progress.close();
  return stream.output;
}

const pod = (name, parts) => ({
  namespace: 'shop',
  name,
  uid: name,
  budgets: [],
  bypassedBudgets: [],
  ...parts,
});

it.each([false, true])('shows a clean-up step that failed (on a terminal: %s)', (isTTY) => {
  const report = { drained: false, pods: [], durationMs: 1200, warnings: ['could not roll back'] };
  expect(outputFor({ type: 'finished', report }, isTTY)).toMatch(/a: warning: could not roll back/);
});

it('does not call a running pod pending, which is also a phase', () => {
  const waiting = pod('db-2', { state: 'pending', message: 'no surge: no room' });
  expect(outputFor({ type: 'pod', pod: waiting })).toBe('a: shop/db-2 not evicted yet (no surge: no room)\n');
});

it('announces no eviction for a pod that a drain puts back as it ends', () => {
  const putBack = pod('web', { state: 'pending', message: 'its surge was rolled back' });
  expect(outputFor({ type: 'pod', pod: putBack })).toBe(
    'a: shop/web not evicted yet (its surge was rolled back)\n',
  );
});

it('leaves out why a pod is not surged, unless its workload goes down', () => {
  const routine = { message: 'no surge: a StatefulSet', noSurge: { code: 'stateful-set' }, downtime: 'none' };
  const lineFor = (parts) => outputFor({ type: 'pod', pod: pod('db', { ...routine, ...parts }) });
  expect(lineFor({ state: 'pending' })).toBe('');
  expect(lineFor({ state: 'evicted' })).toBe('a: shop/db evicted\n');
  expect(lineFor({ state: 'pending', downtime: 'brief' })).toContain('no surge');
});

it("escapes control characters in a volume's name", () => {
  expect(outputFor({ type: 'waiting', for: 'volumes', names: ['disk\u001b[2J'] })).toBe(
    'a: waiting for volumes: disk\\u001b[2J\n',
  );
});

it('shows what each wait is for, and a clock that runs without events', () => {
  const { progress, frameAfter } = start(true);
  progress.onFleet({ type: 'started', nodes: ['a', 'b', 'c'] });
  const pods = [pod('web', { state: 'evicted' }), pod('db', { state: 'blocked', budgets: ['shop/db'] })];
  progress.onDrain({ node: 'a', type: 'started', pods });
  const unsettled = [{ kind: 'Deployment', namespace: 'shop', name: 'api', available: 1, wanted: 2 }];
  vi.advanceTimersByTime(60_000);
  progress.onFleet({ type: 'phase', node: 'b', phase: 'settling', unsettled });
  expect(frameAfter(5000).slice(1)).toEqual([
    expect.stringMatching(/^Roll .* 0\/3 nodes {2}1m05s$/),
    'a  draining, 1/2 pods moved  1m05s',
    '  shop/db blocked for 1m05s (by budget shop/db)',
    'b  waiting for its workloads  5s',
    '  Deployment shop/api has 1 of 2 available',
  ]);
});

it('fits 80 by 24, and still shows every running node', () => {
  const { progress, frameAfter } = start(true);
  const pods = Array.from({ length: 50 }, (_, index) =>
    pod(`job-${index}`, { state: 'waiting', message: 'long '.repeat(20) }),
  );
  for (const node of ['a', 'b', 'c']) progress.onDrain({ node, type: 'started', pods });
  const frame = frameAfter(1000);
  expect(frame.length).toBeLessThan(24);
  expect(frame.filter((line) => line.length > 80)).toEqual([]);
  expect(frame.filter((line) => /^[abc] {2}draining|^ {2}and \d+ more/.test(line))).toHaveLength(6);
});
