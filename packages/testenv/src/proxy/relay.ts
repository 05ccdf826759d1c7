import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { sleep } from '@keelson/core';
import { createScope, untilAborted } from '@keelson/core/toolkit';
import { errorEvent, sendError } from './error-replies.ts';
import type { Listener } from './listener.ts';
import type { RequestLog } from './request-log.ts';
import type { ErrorReply, ProxiedRequest, Rules } from './rules.ts';
import { forward, type Upstream } from './upstream.ts';

export interface RelayContext {
  readonly upstream: Upstream;
  readonly listener: Listener;
  readonly rules: Rules;
  readonly log: RequestLog;
  /** The open watches, each with the function that ends it. */
  readonly watches: Map<ProxiedRequest, (error?: ErrorReply) => void>;
}

type Logged = { -readonly [Field in keyof ProxiedRequest]: ProxiedRequest[Field] };

const NEWLINE = 10;

/** Carries one request and its reply, or does to them what a rule says. */
export async function relay(
  context: RelayContext,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const scope = createScope();
  response.on('close', () => scope.close('closed'));
  try {
    await carry(context, incoming, response, scope.signal);
  } catch {
    // One side went away, so the other must see that too.
    await context.listener.frozen(incoming.socket);
    response.destroy();
  }
}

async function carry(
  context: RelayContext,
  incoming: IncomingMessage,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  const { listener } = context;
  const { socket } = incoming;
  const wait = async (promise?: Promise<void>): Promise<void> => promise && untilAborted(promise, signal);
  const body = await buffer(incoming);
  const request = describeRequest(incoming, body);
  context.log.add(request);
  await wait(listener.frozen(socket));

  let fault;
  try {
    fault = context.rules.take(request);
  } catch (error) {
    return sendError(response, { status: 400, message: `A rule of the fault proxy threw ${String(error)}` });
  }
  const hitsReply = fault?.type === 'loseReply' || (fault?.type === 'hold' && fault.stage === 'reply');
  if (!hitsReply) fault?.announce();
  if (fault?.type === 'fail') {
    request.status = fault.reply.status;
    return sendError(response, fault.reply);
  }
  if (fault?.type === 'failWatch') {
    request.status = 200;
    return void response.writeHead(200, { 'content-type': 'application/json' }).end(errorEvent(fault.reply));
  }
  if (fault?.type === 'delay') await sleep(fault.delayMs, { signal });
  if (fault?.type === 'hold' && !hitsReply) await wait(fault.released);

  const reply = await forward(context.upstream, incoming, body, signal);
  request.status = reply.statusCode ?? 502;
  if (hitsReply) fault?.announce();
  if (fault?.type === 'loseReply') return listener.reset(socket);
  if (fault?.type === 'hold') await wait(fault.released);
  await wait(listener.frozen(socket));

  response.writeHead(request.status, reply.headers);
  const isEventStream =
    request.watch && request.status === 200 && /json/.test(reply.headers['content-type'] ?? '');
  if (request.watch) response.flushHeaders();
  if (isEventStream) context.watches.set(request, (error) => response.end(error && errorEvent(error)));
  try {
    for await (const chunk of isEventStream ? wholeLines(reply) : (reply as AsyncIterable<Buffer>)) {
      await wait(listener.frozen(socket));
      if (response.writableEnded) return;
      if (!response.write(chunk)) await once(response, 'drain', { signal });
    }
    await wait(listener.frozen(socket));
    response.end();
  } catch (error) {
    if (!response.writableEnded) throw error;
  } finally {
    context.watches.delete(request);
  }
}

export function describeRequest({ method = 'GET', url = '/' }: IncomingMessage, body: Buffer): Logged {
  const [path = '', ...search] = url.split('?');
  const query = Object.fromEntries(new URLSearchParams(search.join('?')));
  const watch = query['watch'] === 'true' || query['watch'] === '1';
  return { method, path, query, watch, body: body.toString(), receivedAtMs: performance.now() };
}

/** So that an injected event never lands in the middle of a real one. */
async function* wholeLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let unfinished: Buffer[] = [];
  for await (const chunk of stream) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield Buffer.concat([...unfinished, chunk.subarray(0, end)]);
      unfinished = [];
    }
    unfinished.push(chunk.subarray(end));
  }
}
