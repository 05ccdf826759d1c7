import { once } from 'node:events';
import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createClient } from '../client/create-client.ts';

const GET = { method: 'GET', path: '/api', maxRetries: 0 };
const POST = { method: 'POST', path: '/api', body: {} };

async function serve(handle, options = {}, { applyToHTTPSOptions = async () => {}, ...cluster } = {}) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const getCurrentCluster = () => ({ server: `http://127.0.0.1:${server.address().port}`, ...cluster });
  const client = createClient({ getCurrentCluster, applyToHTTPSOptions }, options);
  onTestFinished(() => {
    client.close();
    server.close().closeAllConnections();
  });
  return client;
}

it('decodes characters that are split between the chunks of a reply', async () => {
  // No chunk size that is a power of two divides into characters of three bytes.
  const text = '€'.repeat(200_000);
  const client = await serve((_, response) => response.end(text));
  expect((await client.request(GET)).text === text).toBe(true);
});

describe('gzip', () => {
  const replying = (bytes) => (_, response) => response.setHeader('content-encoding', 'gzip').end(bytes);

  it.for([
    [false, 'gzip'],
    [true, ''],
  ])('with disable-compression %s, the client asks for "%s"', async ([disableCompression, expected]) => {
    const client = await serve(
      ({ headers }, response) => response.end(headers['accept-encoding']),
      {},
      { disableCompression },
    );
    expect((await client.request(GET)).text).toBe(expected);
  });

  it('is inflated, up to the limit of a reply', async () => {
    expect((await (await serve(replying(gzipSync('héllo')))).request(GET)).text).toBe('héllo');
    const huge = Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(1024 * 1024))));
    await expect((await serve(replying(huge))).request(GET)).rejects.toThrow(/is over \d+ MiB/);
  });

  it.for([Buffer.from('plain'), gzipSync('a'.repeat(999)).subarray(0, 15)])(
    'that is damaged is a bad reply',
    async (bytes) => {
      await expect((await serve(replying(bytes))).request(GET)).rejects.toMatchObject({ code: 'EBADREPLY' });
    },
  );
});

describe('a write that times out', () => {
  it('in the queue is never sent, says so, and is freed', async () => {
    const held = [];
    const client = await serve((_, response) => held.push(response), { maxConnections: 1 });
    const first = client.request(POST);
    await vi.waitUntil(() => held.length === 1, 20_000);
    setFlagsFromString('--expose-gc');
    const usedBytes = () => {
      runInNewContext('gc')();
      return process.memoryUsage().heapUsed + process.memoryUsage().external;
    };
    const before = usedBytes();
    const write = () =>
      client
        .request({ ...POST, body: { text: 'x'.repeat(100_000) }, timeoutMs: 20 })
        .catch(({ code, requestSent }) => `${code} ${requestSent}`);
    expect(new Set(await Promise.all(Array.from({ length: 500 }, write)))).toEqual(
      new Set(['ETIMEDOUT false']),
    );
    await expect.poll(() => usedBytes() - before, { timeout: 10_000 }).toBeLessThan(10e6);

    const last = client.request(POST);
    held[0].end('first');
    await vi.waitUntil(() => held.length === 2, 20_000);
    held[1].end('last');
    expect([(await first).text, (await last).text]).toEqual(['first', 'last']);
  });

  it('while it waits for credentials was not sent', async () => {
    const client = await serve(
      () => {},
      { timeoutMs: 20 },
      { applyToHTTPSOptions: () => new Promise(() => {}) },
    );
    await expect(client.request(POST)).rejects.toMatchObject({ code: 'ETIMEDOUT', requestSent: false });
  });

  it('at the server was sent', async () => {
    const client = await serve(() => vi.advanceTimersByTime(30_000));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    await expect(client.request(POST)).rejects.toMatchObject({ code: 'ETIMEDOUT', requestSent: true });
  });
});
