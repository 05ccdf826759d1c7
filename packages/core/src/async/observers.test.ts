import { getEventListeners } from 'node:events';
import { describe, expect, it, vi } from 'vitest';
import { createClientFromTransport } from '../client/create-client.ts';
import { Nodes } from '../objects/built-in-resources.ts';
import { onAbort } from './on-abort.ts';
import { retry } from './retry.ts';

const throws = () => {
  throw new Error('The observer is broken');
};
const rejects = async () => throws();

function warningClient(options) {
  const statuses = [429, 200];
  const send = async () => ({ status: statuses.shift(), headers: { warning: '299 - "old"' }, body: '{}' });
  return createClientFromTransport({ send, stream: throws, close() {} }, options);
}

describe.each<() => void>([throws, rejects as () => unknown])('an observer that %o', (broken) => {
  it('does not keep later abort callbacks from running', () => {
    const controller = new AbortController();
    const later = vi.fn();
    onAbort(controller.signal, broken);
    onAbort(controller.signal, later);
    controller.abort();
    expect(later).toHaveBeenCalledOnce();
  });

  it('does not end a retry', async () => {
    const operation = (attempt) => (attempt === 1 ? throws() : 'done');
    expect(await retry(operation, { onRetry: broken, backoff: { initialMs: 0 } })).toBe('done');
  });

  it('does not fail a stored write', async () => {
    const client = warningClient({ onWarning: broken, logger: { debug: broken, warn: broken } });
    expect(await client.create(Nodes, { metadata: { name: 'a' } })).toEqual({});
  });
});

it('one function can subscribe twice, and each subscription ends alone', () => {
  const controller = new AbortController();
  const callback = vi.fn();
  onAbort(controller.signal, callback);
  onAbort(controller.signal, callback)();
  controller.abort();
  expect(callback).toHaveBeenCalledOnce();
});

it('a call leaves no listener on its signal, which still works afterwards', async () => {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal]);
  await warningClient({}).get(Nodes, { name: 'a' }, { signal });
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  const callback = vi.fn();
  onAbort(signal, callback);
  controller.abort();
  expect(callback).toHaveBeenCalledOnce();
});
