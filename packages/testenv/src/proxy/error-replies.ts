import type { ServerResponse } from 'node:http';
import { quote } from '@keelson/core/toolkit';
import type { ErrorReply } from './rules.ts';

const REASONS = new Map([
  [400, 'BadRequest'],
  [401, 'Unauthorized'],
  [403, 'Forbidden'],
  [404, 'NotFound'],
  [409, 'Conflict'],
  [410, 'Expired'],
  [422, 'Invalid'],
  [429, 'TooManyRequests'],
  [500, 'InternalError'],
  [503, 'ServiceUnavailable'],
  [504, 'Timeout'],
]);

export function checkReply(reply: ErrorReply): ErrorReply {
  if (Number.isInteger(reply?.status) && reply.status >= 200 && reply.status < 600) return reply;
  throw new RangeError(`status must be an HTTP status such as 503, but is ${quote(reply?.status)}.`);
}

function bodyOf({
  status: code,
  reason,
  message = 'Injected by the fault proxy',
  body,
}: ErrorReply): unknown {
  const status = { apiVersion: 'v1', kind: 'Status', metadata: {}, status: 'Failure' };
  return body ?? { ...status, code, reason: reason ?? REASONS.get(code), message };
}

export function sendError(response: ServerResponse, reply: ErrorReply): void {
  const body = bodyOf(reply);
  response.setHeader(
    'content-type',
    typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json',
  );
  response.writeHead(reply.status, reply.headers).end(typeof body === 'string' ? body : JSON.stringify(body));
}

/** The line with which a server fails a watch that it has already answered with 200. */
export function errorEvent(reply: ErrorReply): string {
  return `${JSON.stringify({ type: 'ERROR', object: bodyOf(reply) })}\n`;
}
