import type { IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest, type RequestOptions } from 'node:https';
import type { Access } from '../access/access.ts';

/** The real server, the connections to it and the credentials for it. */
export type Upstream = RequestOptions & { agent: Agent };

export async function upstreamOf({ kubeConfig }: Pick<Access, 'kubeConfig'>): Promise<Upstream> {
  const server = kubeConfig?.getCurrentCluster()?.server;
  if (!server)
    throw new TypeError('Pass a test environment that has started, or a user from its createUser.');
  const { hostname, port } = new URL(server);
  const options: RequestOptions = {};
  await kubeConfig.applyToHTTPSOptions(options);
  const { ca, cert, key, headers } = options;
  return { hostname, port, headers, agent: new Agent({ keepAlive: true, ca, cert, key }) };
}

export function forward(
  upstream: Upstream,
  { method, url: path, headers: given }: Pick<IncomingMessage, 'method' | 'url' | 'headers'>,
  body: Buffer,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const {
    host: _host,
    authorization: _token,
    connection: _connection,
    'accept-encoding': _gzip,
    ...kept
  } = given;
  const headers = { ...kept, ...upstream.headers };
  return new Promise((resolve, reject) => {
    const request = httpsRequest({ ...upstream, method, path, headers, signal }, resolve);
    request.on('error', reject).end(body);
  });
}
