import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import type { TestContext } from 'vitest';

export interface TunnelProxy {
  /** With the user name and password that the proxy demands. */
  url: string;
  /** The target of each tunnel that it opened. */
  tunnels: string[];
}

/** An HTTP CONNECT proxy that leads only to `serverUrl`, until the test ends. */
export async function startTunnelProxy(
  serverUrl: string,
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
): Promise<TunnelProxy> {
  const tunnels: string[] = [];
  const server = createServer().on('connect', ({ url = '', headers }, socket) => {
    socket.on('error', () => {});
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
      return void socket.end('HTTP/1.1 407 No\r\n\r\n');
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(new URL(serverUrl).port), '127.0.0.1'), socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://me:p%40ss@127.0.0.1:${(server.address() as AddressInfo).port}`, tunnels };
}
