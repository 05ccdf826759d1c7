import type { V1Status, V1StatusCause, V1StatusDetails } from '@kubernetes/client-node';
import { isRecord, type JsonRecord } from '../objects/json.ts';
import { brandError } from './brand.ts';
import { printable } from './text.ts';

const REASON_BY_CODE: Record<number, string> = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  409: 'Conflict',
  410: 'Gone',
  413: 'RequestEntityTooLarge',
  415: 'UnsupportedMediaType',
  422: 'Invalid',
  429: 'TooManyRequests',
  500: 'InternalError',
  503: 'ServiceUnavailable',
  504: 'Timeout',
};
const MAX_MESSAGE_LENGTH = 4096;
// The server quotes the whole patched object before it names an unknown field.
const ECHOED_PATCH = /^[^:]* is invalid: patch: Invalid value: .*: (?=strict decoding error: )/s;

/** The `reason` of a 404 that something in front of the API server sent. It says nothing about the object. */
export const GATEWAY_NOT_FOUND = 'GatewayNotFound';

/** The API server answered with an error. */
export class KubeError extends Error {
  static {
    brandError(this, 'KubeError');
  }

  /** The HTTP status code. */
  readonly code: number;
  /** Such as `NotFound` or `AlreadyExists`. Derived from the code if the server gave none. */
  readonly reason: string;
  readonly causes: readonly V1StatusCause[];
  readonly details: V1StatusDetails;
  /** How long the server asked us to wait. */
  readonly retryAfterMs: number | undefined;
  /** The server's own words, without the request that `message` starts with. */
  readonly serverMessage: string;

  constructor(
    status: V1Status & { code: number },
    { request, retryAfterMs }: { request?: string | undefined; retryAfterMs?: number | undefined } = {},
  ) {
    const reason = status.reason || (REASON_BY_CODE[status.code] ?? 'Unknown');
    const serverMessage = (status.message || reason).slice(0, MAX_MESSAGE_LENGTH);
    super(printable(request ? `${request} failed with ${status.code}: ${serverMessage}` : serverMessage));
    this.code = status.code;
    this.reason = reason;
    this.serverMessage = serverMessage;
    this.details = status.details ?? {};
    this.causes = this.details.causes?.filter(isRecord) ?? [];
    const seconds = this.details.retryAfterSeconds;
    this.retryAfterMs = retryAfterMs ?? (seconds ? seconds * 1000 : undefined);
  }
}

/** Reads an error reply: a `Status`, or plain text from Priority and Fairness, a proxy or an unknown group. */
export function parseStatus(code: number, body: unknown, headers?: object): V1Status & { code: number } {
  let parsed = body;
  if (typeof body === 'string') {
    try {
      parsed = JSON.parse(body);
    } catch {
      parsed = body.trim();
    }
  }
  if (code === 404 && headers && isFromGateway(parsed, headers)) {
    const message =
      'The 404 did not come from the API server. Check the server URL, and any proxy or load balancer in front of the API server.';
    return { code, reason: GATEWAY_NOT_FOUND, message };
  }
  if (!isRecord(parsed)) return { code, ...(typeof parsed === 'string' && { message: parsed }) };
  const { message, reason, details } = parsed;
  return {
    code,
    ...(typeof message === 'string' && { message: message.replace(ECHOED_PATCH, '') }),
    ...(typeof reason === 'string' && { reason }),
    ...(isRecord(details) && Array.isArray(details['causes'] ?? []) && { details }),
  };
}

/** The API server sends a `Status`, or for an unknown group plain text with its `Audit-Id` header. */
function isFromGateway(body: unknown, headers: object): boolean {
  if ('audit-id' in headers) return false;
  if (isStatus(body) || (isRecord(body) && body['reason'] === 'NotFound')) return false;
  // With neither headers nor text, the reply is a fake's.
  return Object.keys(headers).length > 0 || (typeof body === 'string' && body !== '');
}

/** `Retry-After` holds seconds or a date. */
export function parseRetryAfter(header: unknown): number | undefined {
  if (typeof header !== 'string') return undefined;
  const delayMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}

/** The `KubeError` that `error` is, or stands for if client-node or kubernetes-fluent-client threw it. */
export function asKubeError(error: unknown): KubeError | undefined {
  if (error instanceof KubeError) return error;
  const reply = isRecord(error) ? replyIn(error) : undefined;
  if (typeof reply?.code !== 'number') return undefined;
  const headers = plainHeaders(reply.headers);
  const retryAfterMs = parseRetryAfter(headers['retry-after']);
  return new KubeError(parseStatus(reply.code, reply.body, headers), { retryAfterMs });
}

/** Any HTTP library's error may have fields of these names. A `Status` shows that it is the API server's. */
function replyIn(error: JsonRecord): { code: unknown; body: unknown; headers: unknown } | undefined {
  const { name, code, statusCode, status, body, data, headers, response } = error;
  if (typeof code === 'number' && 'body' in error) return { code, body, headers };
  // client-node 0.x
  if (isStatus(body) || (name === 'HttpError' && 'body' in error && isRecord(response)))
    return { code: statusCode, body, headers: isRecord(response) && response['headers'] };
  // kubernetes-fluent-client
  return isStatus(data) ? { code: status, body: data, headers } : undefined;
}

function isStatus(body: unknown): boolean {
  return isRecord(body) && body['kind'] === 'Status';
}

function plainHeaders(headers: unknown): JsonRecord {
  if (!isRecord(headers)) return {};
  return Symbol.iterator in headers ? Object.fromEntries(headers as Iterable<[string, string]>) : headers;
}
