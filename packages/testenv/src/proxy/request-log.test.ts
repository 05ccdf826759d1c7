import { expect, it } from 'vitest';
import { RequestLog } from './request-log.ts';

it.each([
  ['requests', 120_000, '', 50_000],
  ['bodies', 200, 'x'.repeat(2 ** 20), 64],
])('keeps the newest entries when there are too many %s', (_, count, body, most) => {
  const log = new RequestLog();
  for (let index = 1; index <= count; index++) log.add({ body, index });
  expect(log.requests.length).toBeLessThanOrEqual(most);
  expect(log.requests.length).toBeGreaterThanOrEqual(most / 2);
  expect(log.requests.at(-1).index).toBe(count);
});
