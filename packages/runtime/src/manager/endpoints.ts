import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, quote } from '@keelson/core/toolkit';

export interface ListenOptions {
  /** 0 picks a free port. */
  port: number;
  /** Default `127.0.0.1`. In a pod, use `0.0.0.0` or `::` so that the kubelet and Prometheus reach it. */
  host?: string | undefined;
}

type Route = () => Reply | Promise<Reply>;

interface Reply {
  status: number;
  body: string;
  contentType?: string;
}

export function checkListenOptions(name: string, options: ListenOptions | undefined): void {
  if (options && !(Number.isInteger(options.port) && options.port >= 0 && options.port <= 65_535)) {
    throw new RangeError(`${name}.port must be an integer from 0 to 65535, but is ${quote(options.port)}.`);
  }
}

/** HTTP listeners for a few fixed paths. Routes that ask for the same address share one. */
export class Endpoints {
  readonly #listeners = new Map<string, { server: Server; routes: Map<string, Route> }>();

  /** Resolves to the base URL. */
  async serve({ port, host }: ListenOptions, added: Record<string, Route>): Promise<string> {
    const address = `${host || '127.0.0.1'}:${port}`;
    let listener = this.#listeners.get(address);
    if (!listener) {
      const routes = new Map<string, Route>();
      listener = { server: serverFor(routes), routes };
      this.#listeners.set(address, listener);
      await once(listener.server.listen(port, host || '127.0.0.1'), 'listening').catch((error: unknown) => {
        throw new Error(`Cannot listen on ${address}. Choose another address. (${messageOf(error)})`, {
          cause: error,
        });
      });
    }
    for (const [path, route] of Object.entries(added)) listener.routes.set(path, route);
    const bound = listener.server.address() as AddressInfo;
    return `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
  }

  async close(): Promise<void> {
    for (const { server } of this.#listeners.values()) {
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
    }
  }
}

function serverFor(routes: ReadonlyMap<string, Route>): Server {
  async function answer(method = '', url = ''): Promise<Reply> {
    const route = routes.get(url.split('?', 1)[0] ?? '');
    if (!route) return { status: 404, body: 'not found' };
    if (method !== 'GET' && method !== 'HEAD') return { status: 405, body: 'method not allowed' };
    try {
      return await route();
    } catch (error) {
      return { status: 500, body: messageOf(error) };
    }
  }
  return createServer((request, response) => {
    void answer(request.method, request.url).then(
      ({ status, body, contentType = 'text/plain; charset=utf-8' }) =>
        response.writeHead(status, { 'content-type': contentType }).end(body),
    );
  });
}
