import type { IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { setImmediate } from 'node:timers/promises';
import { urlToHttpOptions } from 'node:url';
import { onAbort } from '../async/on-abort.ts';
import { Semaphore } from '../async/semaphore.ts';
import { untilAborted } from '../async/sleep.ts';
import { ConnectionError } from '../errors/connection-error.ts';
import type { ClusterEntry } from '../kubeconfig/entries.ts';
import { tls } from '../built-in-modules.ts';
import { CredentialCache, type Credentials } from './credentials.ts';
import { Exchange } from './exchange.ts';
import type { KubeConfigLike } from './kube-config-like.ts';
import { Pool, type Route } from './pool.ts';
import type { Transport, TransportRequest, TransportResponse } from './transport.ts';

type Lane = 'requests' | 'urgent' | 'watches';
type ReadBody<Body> = (exchange: Exchange, response: IncomingMessage) => Body | Promise<Body>;

/** Keep-alive HTTP/1.1 to the current cluster of a KubeConfig. */
export class HttpTransport implements Transport {
  readonly host: string;
  readonly #route: Route;
  readonly #address: RequestOptions;
  readonly #pathPrefix: string;
  readonly #credentials: CredentialCache;
  // Node's agent has a queue too, but keeps a cancelled request, body and all, until a connection is free.
  readonly #slots: Semaphore;
  readonly #compression: boolean;
  readonly #sent = new WeakSet<TransportRequest>();
  #pool: Pool | undefined;

  constructor(kubeConfig: KubeConfigLike, maxConnections: number) {
    if (typeof kubeConfig?.getCurrentCluster !== 'function') {
      throw new TypeError('kubeConfig must be a KubeConfig from @kubernetes/client-node.');
    }
    const cluster = kubeConfig.getCurrentCluster();
    if (!cluster) {
      throw new TypeError('The KubeConfig has no current cluster. Get one from loadKubeConfig().');
    }
    const { disableCompression, proxyFromEnvironment } = cluster as ClusterEntry;
    const server = parseUrl("The cluster's server in the kubeconfig", cluster.server, /^https?:$/);
    const proxy = cluster.proxyUrl
      ? parseUrl(
          proxyFromEnvironment ? 'HTTPS_PROXY or HTTP_PROXY' : "The cluster's proxy-url in the kubeconfig",
          cluster.proxyUrl,
          /^(https?|socks\w*):$/,
        )
      : undefined;
    const { protocol, hostname, port } = urlToHttpOptions(server);
    this.host = server.host;
    this.#route = { server, proxy, maxConnections };
    this.#address = { protocol, hostname, port };
    this.#pathPrefix = server.pathname.replace(/\/$/, '');
    this.#credentials = new CredentialCache(kubeConfig, cluster.server);
    this.#slots = new Semaphore(maxConnections);
    this.#compression = !disableCompression;
  }

  async send(request: TransportRequest): Promise<TransportResponse> {
    if (request.urgent) return this.#authenticated(request, 'urgent', readAll);
    return this.#slots.run(() => this.#authenticated(request, 'requests', readAll), request.signal);
  }

  stream(request: TransportRequest): Promise<TransportResponse<AsyncIterable<string>>> {
    return this.#authenticated(request, 'watches', async (exchange, response) =>
      // After a 401 we may ask again. Left unread, this reply would hold its connection for as long as the watch.
      response.statusCode === 401
        ? asPieces(await exchange.readAll(response))
        : exchange.readPieces(response),
    );
  }

  wasSent(request: TransportRequest): boolean {
    return this.#sent.has(request);
  }

  close(): void {
    this.#pool?.retire();
    this.#credentials.close();
  }

  async #authenticated<Body>(
    request: TransportRequest,
    lane: Lane,
    read: ReadBody<Body>,
  ): Promise<TransportResponse<Body>> {
    const known = this.#credentials.get();
    const credentials = known instanceof Promise ? await untilAborted(known, request.signal) : known;
    const response = await this.#deliver(request, lane, read, credentials);
    if (response.status !== 401) return response;
    const fresh = await untilAborted(this.#credentials.replace(credentials), request.signal);
    return fresh ? this.#deliver(request, lane, read, fresh) : response;
  }

  async #deliver<Body>(
    request: TransportRequest,
    lane: Lane,
    read: ReadBody<Body>,
    credentials: Credentials,
    mayResend = true,
  ): Promise<TransportResponse<Body>> {
    const { method, signal } = request;
    if (method !== 'GET') await noticeClosedSockets();
    signal.throwIfAborted();
    const pool = this.#poolFor(credentials);
    const exchange = this.#start(request, pool, lane, credentials);
    const unsubscribe = onAbort(signal, () => {
      exchange.cancel();
      const timedOut = signal.reason instanceof DOMException && signal.reason.name === 'TimeoutError';
      if (timedOut && exchange.sent) pool.dropIdle();
    });
    try {
      const response = await untilAborted(exchange.response, signal);
      const body = await read(exchange, response);
      signal.throwIfAborted();
      // A stream stays subscribed: the abort is what ends it.
      if (lane !== 'watches') unsubscribe();
      return { status: response.statusCode ?? 0, headers: response.headers, body };
    } catch (error) {
      unsubscribe();
      signal.throwIfAborted();
      if (!(error instanceof ConnectionError && exchange.reusedSocket)) throw error;
      pool.dropIdle();
      if (!mayResend || (error.requestSent && method !== 'GET')) throw error;
      return this.#deliver(request, lane, read, credentials, false);
    }
  }

  #start(request: TransportRequest, pool: Pool, lane: Lane, credentials: Credentials): Exchange {
    const { method, path, query, headers } = request;
    // With a string body, Node would encode the headers as UTF-8 a second time.
    const body = request.body === undefined ? undefined : Buffer.from(request.body);
    const search = query.toString();
    const options: RequestOptions = {
      ...this.#address,
      // A SOCKS agent takes its TLS material from the request.
      ...(this.#route.proxy?.protocol.startsWith('socks') && {
        ...credentials.tls,
        // For a server that has an IP address, it would check the certificate against "localhost".
        checkServerIdentity: (_, certificate) =>
          tls().checkServerIdentity(credentials.tls.servername ?? this.#address.hostname!, certificate),
      }),
      agent: pool[lane],
      method,
      path: `${this.#pathPrefix}${path}${search && '?'}${search}`,
      headers: {
        ...(this.#compression && method === 'GET' && lane !== 'watches' && { 'accept-encoding': 'gzip' }),
        ...credentials.headers,
        ...headers,
        // Node sends a DELETE's body without a length, and the server then ignores it: dry run and all.
        ...(body !== undefined && { 'content-length': body.length }),
      },
    };
    return new Exchange(options, body, `${method} ${this.#route.server.origin}${path}`, () =>
      this.#sent.add(request),
    );
  }

  #poolFor(credentials: Credentials): Pool {
    if (this.#pool?.tlsIdentity !== credentials.tlsIdentity) {
      this.#pool?.retire();
      this.#pool = new Pool(this.#route, credentials);
    }
    return this.#pool;
  }
}

function readAll(exchange: Exchange, response: IncomingMessage): Promise<string> {
  return exchange.readAll(response);
}

async function* asPieces(text: string): AsyncGenerator<string> {
  yield text;
}

/**
 * A write that dies on a reused socket cannot be sent again, as it may have happened. Two turns of the event
 * loop include a poll, so a close that has already arrived is seen before we pick the socket.
 */
async function noticeClosedSockets(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

// The text is not quoted, as a URL may hold a password.
function parseUrl(field: string, text: string, protocols: RegExp): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && protocols.test(url.protocol)) return url;
  throw new TypeError(`${field} must be a full URL, such as https://host:6443.`);
}
