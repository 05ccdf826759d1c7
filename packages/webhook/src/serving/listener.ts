import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Logger } from '@keelson/core';
import { createScope, messageOf } from '@keelson/core/toolkit';
import type { KeyPair } from '../certificates/pem.ts';
import { Call } from './call.ts';
import { Connections } from './connections.ts';
import type { Metrics } from './metrics.ts';
import type { Answer, Result, Route } from './route.ts';

interface ListenerOptions {
  port: number;
  host: string | undefined;
  routes: ReadonlyMap<string, Route>;
  metrics: Metrics;
  getLogger: () => Logger | undefined;
}

// The API server drops an idle connection after 90 s. If we closed first, a request could be lost on the way.
const TIMEOUTS = {
  keepAliveTimeout: 120_000,
  handshakeTimeout: 10_000,
  headersTimeout: 30_000,
  requestTimeout: 30_000,
};
const STOP_GRACE_MS = 2000;
const FLUSH_MS = 250;
const REPLY_MARGIN_MS = 250;
// Bodies wait as bytes, outside the heap. A small one always gets in.
const MAX_BYTES_IN_FLIGHT = 192 * 2 ** 20;
const SMALL_BODY_BYTES = 2 ** 16;

/** The HTTPS server: it reads reviews, hands them to their routes, and refuses everything else. */
export class Listener {
  pair: KeyPair | undefined;
  readonly #options: ListenerOptions;
  readonly #handlers = createScope();
  #connections: Connections | undefined;
  #bytesInFlight = 0;
  #server: Server | undefined;
  #isClosing = false;

  constructor(options: ListenerOptions) {
    this.#options = options;
  }

  get port(): number | undefined {
    return (this.#server?.address() as AddressInfo | null | undefined)?.port;
  }

  /** Listens on the first call. A later call changes the certificate for new connections. */
  async serve(pair: KeyPair): Promise<void> {
    if (pair.cert === this.pair?.cert) return;
    const { port, host } = this.#options;
    const logger = this.#options.getLogger();
    const credentials = { cert: pair.cert, key: pair.key };
    if (this.#server) this.#server.setSecureContext(credentials);
    else {
      const server = createServer({ ...credentials, ...TIMEOUTS }, (request, response) =>
        this.#receive(request, response),
      );
      const connections = new Connections(server);
      await once(server.listen({ port, host }), 'listening').catch((cause: unknown) => {
        throw new Error(`The webhook server cannot listen: ${messageOf(cause)}. Check its port and host.`, {
          cause,
        });
      });
      this.#connections = connections;
      this.#server = server.on('error', (err) =>
        logger?.error({ err }, 'The webhook server failed to accept a connection'),
      );
    }
    this.pair = pair;
    logger?.info(
      { port: this.port, certificateExpiry: new Date(pair.expiresAt).toISOString() },
      'Serving webhooks',
    );
  }

  /** Lets running handlers finish for a moment, or not at all once `cancel` aborts. Then it denies their requests. */
  async close(cancel: AbortSignal | undefined): Promise<void> {
    this.#isClosing = true;
    const grace = createScope({ signal: cancel, timeoutMs: STOP_GRACE_MS });
    // It rejects only when the grace is over.
    await this.#connections?.drain(grace.signal).catch(() => {});
    grace.close();
    this.#handlers.close();
    await this.#connections?.end(FLUSH_MS);
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    const startedAt = performance.now();
    const [path = '', query] = (request.url ?? '').split('?', 2);
    const route = this.#options.routes.get(path);
    if (!route) return refuse(response, 404, 'This server has no webhook at this path.');
    const count = (result: Result): void =>
      this.#options.metrics.observe(route.name, result, (performance.now() - startedAt) / 1000);
    const reject = (status: number, message: string): void => {
      count('bad_request');
      refuse(response, status, message);
    };
    const tooLarge = (): void => reject(413, `The body is larger than ${route.maxBodyBytes} bytes.`);
    if (request.method !== 'POST') return reject(405, 'Send a POST.');
    if (Number(request.headers['content-length']) > route.maxBodyBytes) return tooLarge();

    const chunks: Buffer[] = [];
    let size = 0;
    response.on('close', () => (this.#bytesInFlight -= size));
    request.on('data', (chunk: Buffer) => {
      if (response.headersSent || response.closed) return;
      size += chunk.length;
      this.#bytesInFlight += chunk.length;
      if (size > route.maxBodyBytes) tooLarge();
      else if (size > SMALL_BODY_BYTES && this.#bytesInFlight > MAX_BYTES_IN_FLIGHT) {
        // The API server sends the request again when it is told how long to wait.
        response.setHeader('retry-after', '1');
        reject(429, 'Too many large reviews are under way.');
      } else chunks.push(chunk);
    });
    request.on('end', () => {
      if (response.headersSent) return;
      const timeoutMs = Math.min(route.timeoutMs, callerTimeoutMs(query));
      const call = new Call(this.#handlers.signal, timeoutMs, this.#options.getLogger());
      const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks.splice(0));
      void route.answer(body, call).then((answer) => {
        call.close();
        if (!answer) return reject(400, `The body is not a valid ${route.review.kind} for this webhook.`);
        count(answer.result);
        this.#send(response, route, answer);
      });
    });
  }

  #send(response: ServerResponse, { review }: Route, answer: Answer): void {
    const parts = [
      `{"apiVersion":"${review.apiVersion}","kind":"${review.kind}","response":`,
      ...answer.response,
      '}',
    ];
    if (this.#isClosing) response.setHeader('connection', 'close');
    response.writeHead(200, {
      'content-type': 'application/json',
      'content-length': parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0),
    });
    if (answer.response.length === 1) return void response.end(parts.join(''));
    for (const part of parts) response.write(part);
    response.end();
  }
}

/** The API server says how long it waits. That is less than we registered if someone else wrote the configuration. */
function callerTimeoutMs(query: string | undefined): number {
  const seconds = query && /^timeout=([1-9]\d*)s$/.exec(query)?.[1];
  return seconds ? Number(seconds) * 1000 - REPLY_MARGIN_MS : Infinity;
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${message}\n`);
}
