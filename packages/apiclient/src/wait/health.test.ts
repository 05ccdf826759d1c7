import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createDryRunClient } from '../dry-run/dry-run-client.ts';
import { controlPlaneEndpoints, kubeletOrigin } from './health-endpoints.ts';
import { KubeWaiter } from './kube-waiter.ts';

async function serve(answer: (request: IncomingMessage, response: ServerResponse) => void): Promise<number> {
  const server = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

test('the kubelet is probed without credentials until it says ok', async () => {
  const seen: unknown[] = [];
  const port = await serve(({ url, headers }, response) => {
    const count = seen.push([url, headers.authorization]);
    response.writeHead(count === 1 ? 500 : 200).end(count === 3 ? 'ok' : 'starting');
  });
  await new KubeWaiter(createDryRunClient()).waitForKubelet({ port });
  expect(seen).toEqual(Array.from({ length: 3 }, () => ['/healthz', undefined]));
});

test('a timeout gives the last answer, and setTimeout sets it', async () => {
  const port = await serve((_request, response) => response.writeHead(500).end('[-]syncloop failed'));
  const waiter = new KubeWaiter(createDryRunClient());
  waiter.setTimeout(2000);
  await expect(waiter.waitForKubelet({ port })).rejects.toThrow(
    /after 2000 ms waiting for the kubelet.*syncloop failed/,
  );
});

test('a server that never answers does not hold up the deadline', async () => {
  const port = await serve(() => {});
  await expect(new KubeWaiter(createDryRunClient()).waitForKubelet({ port, timeoutMs: 100 })).rejects.toThrow(
    'did not finish',
  );
});

test('ports come from secure-port in either form, or from the defaults', () => {
  const flags = ['1', '2'].map((value) => ({ name: 'secure-port', value }));
  const portsOf = (config: object) => controlPlaneEndpoints(config).map(({ origin }) => new URL(origin).port);
  expect(portsOf({})).toEqual(['6443', '10257', '10259']);
  expect(
    portsOf({
      apiServer: { extraArgs: { 'secure-port': '8443' } },
      controllerManager: null,
      scheduler: { extraArgs: flags },
    }),
  ).toEqual(['8443', '10257', '2']);
  expect([{}, { port: 0 }, { address: '::1', port: 9 }].map(kubeletOrigin)).toEqual([
    'http://127.0.0.1:10248',
    undefined,
    'http://[::1]:9',
  ]);
});

test.for(['0', '65536', '1@example.invalid', ''])('the port %j is refused', (port) => {
  expect(() => controlPlaneEndpoints({ scheduler: { extraArgs: { 'secure-port': port } } })).toThrow(
    'secure-port of scheduler',
  );
});

test('an address stays an address', () => {
  expect(() => kubeletOrigin({ address: 'example.invalid/path?' })).toThrow('address must be');
});
