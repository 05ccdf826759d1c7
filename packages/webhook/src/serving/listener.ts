import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Logger } from '@keelson/core';
import { createScope, isRecord, messageOf, onAbort, startTimer } from '@keelson/core/toolkit';
import type { KeyPair } from '../certificates/pem.ts';
import { Call } from './call.ts';
import type { Metrics } from './metrics.ts';
import type { Answer, Result, ReviewRequest, Route } from './route.ts';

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

/** The HTTPS server: it reads reviews, hands them to their routes, and refuses everything else. */
export class Listener {
  pair: KeyPair | undefined;
  readonly #options: ListenerOptions;
  readonly #handlers = createScope();
  readonly #sockets = new Set<Duplex>();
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
      server.on('connection', (socket) => {
        this.#sockets.add(socket);
        socket.once('close', () => this.#sockets.delete(socket));
      });
      await once(server.listen({ port, host }), 'listening').catch((cause: unknown) => {
        throw new Error(`The webhook server cannot listen: ${messageOf(cause)}. Check its port and host.`, {
          cause,
        });
      });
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
    const server = this.#server;
    if (!server) return;
    this.#isClosing = true;
    const grace = createScope({ signal: cancel, timeoutMs: STOP_GRACE_MS });
    let cancelFlush: (() => void) | undefined;
    const unsubscribe = onAbort(grace.signal, () => {
      this.#handlers.close();
      cancelFlush = startTimer(FLUSH_MS, () => this.#sockets.forEach((socket) => socket.destroy()));
    });
    await new Promise((resolve) => server.close(resolve));
    unsubscribe();
    cancelFlush?.();
    grace.close();
    this.#handlers.close();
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
    request.on('data', (chunk: Buffer) => {
      if (response.headersSent) return;
      size += chunk.length;
      if (size > route.maxBodyBytes) tooLarge();
      else chunks.push(chunk);
    });
    request.on('end', () => {
      if (response.headersSent) return;
      const call = new Call(this.#handlers.signal, Math.min(route.timeoutMs, callerTimeoutMs(query)));
      const reviewed = parseReview(chunks, route);
      const answer = reviewed && route.answer(reviewed, call, this.#options.getLogger());
      if (!answer) return reject(400, `The body is not a valid ${route.review.kind} for this webhook.`);
      const send = ({ result, response: verdict }: Answer): void => {
        call.close();
        count(result);
        const body = JSON.stringify({ ...route.review, response: verdict });
        if (this.#isClosing) response.setHeader('connection', 'close');
        response.writeHead(200, {
          'content-type': 'application/json',
          'content-length': Buffer.byteLength(body),
        });
        response.end(body);
      };
      // Only a reply that is too large or too deep to serialise can fail here.
      if (answer instanceof Promise) answer.then(send).catch(() => response.destroy());
      else send(answer);
    });
  }
}

/** A parser's message quotes the body, which may hold a Secret, so it is dropped. */
function parseReview(chunks: Buffer[], { review }: Route): ReviewRequest | undefined {
  try {
    const { apiVersion, kind, request } = JSON.parse(
      String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)),
    );
    const isReview = apiVersion === review.apiVersion && kind === review.kind && isRecord(request);
    return isReview && typeof request['uid'] === 'string' ? (request as ReviewRequest) : undefined;
  } catch {
    return undefined;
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
