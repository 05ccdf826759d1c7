import { notify, safeLogger } from '../async/notify.ts';
import { createAborter, onAbort } from '../async/on-abort.ts';
import { retry } from '../async/retry.ts';
import { createScope, type Scope, type ScopeOptions } from '../async/scope.ts';
import { checkCount, checkDuration } from '../errors/arguments.ts';
import { ConnectionError } from '../errors/connection-error.ts';
import { KubeError, parseRetryAfter, parseStatus } from '../errors/kube-error.ts';
import { isTooManyRequests, isTransient } from '../errors/predicates.ts';
import { isSecretPath, redactSecretStatus } from '../errors/redact.ts';
import { printable } from '../errors/text.ts';
import type { Logger } from '../logger.ts';
import { isRecord } from '../objects/json.ts';
import type { HttpMethod, Transport, TransportRequest, TransportResponse } from '../transport/transport.ts';
import type { CallOptions, ObservedRequest, RawRequest } from './kube-client.ts';

export interface ClientOptions {
  /** The deadline for one request, including its retries. Default 30,000. */
  timeoutMs?: number | undefined;
  /** How often to retry a read, or a write that the server did not execute. Default 5. */
  maxRetries?: number | undefined;
  /** Requests beyond this many wait their turn. Watches do not count. Default 100. */
  maxConnections?: number | undefined;
  /** Shows in audit logs, and is the default field manager. Default `keelson`. */
  userAgent?: string | undefined;
  /** Gets each `Warning` that the server sends, such as a deprecation. */
  onWarning?: ((message: string) => void) | undefined;
  /** Gets warnings, and retries at debug level. */
  logger?: Logger | undefined;
}

export interface Call {
  method: HttpMethod;
  path: string;
  query?: URLSearchParams;
  headers?: Record<string, string>;
  body?: string | undefined;
}

/** Given to `Scope.close`, which would otherwise build an exception for every request. */
export const FINISHED = 'finished';

/** Deadlines, safe retries, warnings and errors: all that calls have in common. */
export class Requester {
  readonly #transport: Transport;
  readonly #options: ClientOptions;
  readonly #closing = createAborter();
  readonly #observers = new Set<{ observer: (request: ObservedRequest) => unknown }>();

  constructor(transport: Transport, options: ClientOptions) {
    checkDuration('timeoutMs', options.timeoutMs);
    checkCount('maxRetries', options.maxRetries, 0);
    this.#transport = transport;
    this.#options = { ...options, logger: safeLogger(options.logger) };
  }

  async send(call: Call, options: CallOptions): Promise<TransportResponse> {
    const { timeoutMs = this.#options.timeoutMs ?? 30_000, maxRetries = this.#options.maxRetries ?? 5 } =
      options;
    checkCount('maxRetries', maxRetries, 0);
    const deadline = performance.now() + timeoutMs;
    const scope = this.openScope({ signal: options.signal, timeoutMs });
    const request = this.#prepare(call, scope.signal, options.urgent);
    const attempt = async (number = 1): Promise<TransportResponse> =>
      this.#check(call, await this.#observed(request, this.#transport.send(request), number > 1));
    try {
      scope.signal.throwIfAborted();
      if (maxRetries === 0) return await attempt();
      return await retry(attempt, {
        signal: scope.signal,
        backoff: { attempts: maxRetries + 1 },
        shouldRetry: (error) => isSafeToRepeat(call.method, error) && canWaitOut(error, deadline),
        onRetry: ({ error, delayMs }) =>
          this.#options.logger?.debug({ err: error, delayMs }, 'Retrying a request'),
      });
    } catch (error) {
      if (!scope.timedOut) throw scope.signal.aborted ? scope.signal.reason : error;
      throw new ConnectionError(
        `${call.method} ${call.path} did not finish in ${timeoutMs} ms. Check the API server, or raise timeoutMs.`,
        { code: 'ETIMEDOUT', requestSent: this.#transport.wasSent?.(request) ?? true },
      );
    } finally {
      scope.close(FINISHED);
    }
  }

  async stream(call: Call, signal: AbortSignal): Promise<AsyncIterable<string>> {
    signal.throwIfAborted();
    const request = this.#prepare(call, signal);
    const response = await this.#observed(request, this.#transport.stream(request), false);
    let errorText = '';
    if (response.status >= 300)
      for await (const piece of response.body) errorText += piece.slice(0, 65_536 - errorText.length);
    this.#check(call, { ...response, body: errorText });
    return response.body;
  }

  /** A scope that also ends when the client is closed. */
  openScope(options: ScopeOptions): Scope {
    const scope = createScope(options);
    const unsubscribe = onAbort(this.#closing.signal, () => scope.close(this.#closing.signal.reason));
    onAbort(scope.signal, unsubscribe);
    return scope;
  }

  observe(observer: (request: ObservedRequest) => unknown): () => void {
    const subscription = { observer };
    this.#observers.add(subscription);
    return () => void this.#observers.delete(subscription);
  }

  close(): void {
    this.#closing.abort(new Error('The client is closed. Create a new one.'));
    this.#transport.close();
  }

  /** Observers are looked up at the end, so one that subscribes while a write is in flight still learns of it. */
  async #observed<Body>(
    request: TransportRequest,
    sending: Promise<TransportResponse<Body>>,
    isRetry: boolean,
  ): Promise<TransportResponse<Body>> {
    const startedAt = performance.now();
    let reply: TransportResponse<Body> | undefined;
    let requestSent = true;
    try {
      return (reply = await sending);
    } catch (error) {
      requestSent =
        error instanceof ConnectionError ? error.requestSent : (this.#transport.wasSent?.(request) ?? true);
      throw error;
    } finally {
      if (this.#observers.size > 0) {
        const { method, path, query, body } = request;
        const host = this.#transport.host ?? '';
        const response = reply && {
          status: reply.status,
          body: typeof reply.body === 'string' ? reply.body : '',
        };
        const durationMs = performance.now() - startedAt;
        const ended = { method, host, path, query, body, response, requestSent, isRetry, durationMs };
        for (const { observer } of this.#observers) notify(observer, ended);
      }
    }
  }

  #prepare(
    { method, path, query = new URLSearchParams(), headers, body }: Call,
    signal: AbortSignal,
    urgent?: boolean,
  ): TransportRequest {
    const defaults = {
      accept: 'application/json, */*',
      'user-agent': this.#options.userAgent ?? 'keelson',
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };
    return { method, path, query, headers: { ...defaults, ...headers }, body, signal, urgent };
  }

  #check({ method, path }: Call, response: TransportResponse): TransportResponse {
    const { status, headers, body } = response;
    for (const warning of parseWarnings(headers['warning'])) {
      notify(this.#options.onWarning, warning);
      this.#options.logger?.warn({ method, path }, warning);
    }
    if (status >= 200 && status < 300) return response;
    const reply = parseStatus(status, body, headers);
    throw new KubeError(isSecretPath(path) && method !== 'GET' ? redactSecretStatus(reply) : reply, {
      request: `${method} ${path}`,
      retryAfterMs: parseRetryAfter(headers['retry-after']),
    });
  }
}

export function toSearchParams(query: RawRequest['query'] = {}): URLSearchParams {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value !== undefined) params.set(name, String(value));
  return params;
}

/** The parser's own error would quote the text, which may be a Secret. */
export function parseJson(text: string, call: Call): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw badReply(call, 'JSON');
  }
}

export function parseObject(text: string, call: Call): object {
  const value = parseJson(text, call);
  if (isRecord(value)) return value;
  throw badReply(call, 'a JSON object');
}

export function badReply({ method, path }: Call, expected: string): ConnectionError {
  return new ConnectionError(
    `The reply to ${method} ${path} is not ${expected}. Check any proxy or load balancer in front of the API server.`,
    { code: 'EBADREPLY', requestSent: true },
  );
}

function isSafeToRepeat(method: HttpMethod, error: unknown): boolean {
  if (!isTransient(error)) return false;
  if (method === 'GET' || method === 'HEAD') return true;
  return isTooManyRequests(error) || (error instanceof ConnectionError && !error.requestSent);
}

/** If `Retry-After` is past the deadline, the API error tells the caller more than a timeout would. */
function canWaitOut(error: unknown, deadline: number): boolean {
  return !(error instanceof KubeError) || performance.now() + (error.retryAfterMs ?? 0) < deadline;
}

function parseWarnings(header: string | string[] | undefined): string[] {
  if (header === undefined) return [];
  // Node reads headers as Latin-1; the server writes UTF-8.
  const text = Buffer.from(String(header), 'latin1').toString();
  return [...text.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)].map(([, quoted = '']) =>
    printable(quoted.replace(/\\(.)/g, '$1')),
  );
}
