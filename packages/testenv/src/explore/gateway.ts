import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { KubeClient } from '@keelson/core';
import { createScope } from '@keelson/core/toolkit';
import type { Listener } from '../proxy/listener.ts';
import { describeRequest } from '../proxy/relay.ts';
import { forward, type Upstream } from '../proxy/upstream.ts';
import type { Activity } from './activity.ts';
import { type ApiRequest, isLease, isRead, parseObject, parseRequest } from './api-request.ts';
import type { Effect } from './fault-plan.ts';
import type { Footprint } from './footprint.ts';
import type { LeastRules } from './least-rules.ts';
import { patchMetadata, readObjects } from './raw-objects.ts';
import type { Refusals } from './refusals.ts';
import { CONFLICT_ANNOTATION } from './state.ts';

export interface GatewayContext {
  readonly admin: KubeClient;
  readonly upstream: Upstream;
  readonly rules: LeastRules;
  readonly forbidden: Set<string>;
  readonly activity: Activity;
  readonly footprint: Footprint;
  readonly refusals: Refusals;
  /** Sees each request once, in order, and says what is to happen to it. */
  readonly effectOn: (request: ApiRequest) => Effect | undefined;
  /** Ends the run. */
  readonly signal: AbortSignal;
}

interface Exchange {
  readonly incoming: IncomingMessage;
  readonly response: ServerResponse;
  readonly body: Buffer;
  readonly request: ApiRequest | undefined;
  readonly effect: Effect | undefined;
}

const LAG_IDLE_MS = 100;
// An operator that retries until its cache catches up would never be idle.
const MAX_LAG_MS = 1000;

/** Forwards the requests of one start of the operator, records them, and injects the run's fault. */
export class Gateway {
  readonly #context: GatewayContext;
  readonly #onCrash: () => void;
  readonly #inFlight = new Set<Promise<unknown>>();
  #isCutOff = false;

  constructor(context: GatewayContext, onCrash: () => void) {
    this.#context = context;
    this.#onCrash = onCrash;
  }

  /** From now on nothing passes. Resolves once the server has answered what it already has. */
  async cutOff(): Promise<void> {
    this.#isCutOff = true;
    await Promise.allSettled(this.#inFlight);
  }

  readonly handle = async (
    incoming: IncomingMessage,
    response: ServerResponse,
    listener: Listener,
  ): Promise<void> => {
    try {
      const body = await buffer(incoming);
      if (this.#isCutOff) return;
      const request = parseRequest(describeRequest(incoming, body));
      if (request) this.#context.rules.addRequest(request);
      const effect = request && this.#context.effectOn(request);
      if (effect === 'crash-before') return this.#onCrash();
      const exchange = { incoming, response, body, request, effect };
      if (request?.verb === 'watch') return await this.#stream(exchange);

      const sending = this.#track(exchange, () => this.#send(exchange));
      this.#inFlight.add(sending);
      // The write is on its way, and its reply will find the gateway cut off.
      if (effect === 'crash-after') this.#onCrash();
      const { reply, content } = await sending.finally(() => this.#inFlight.delete(sending));
      if (effect === 'lost-reply') {
        this.#context.activity.expectRetry();
        listener.reset(incoming.socket);
      } else if (!this.#isCutOff) response.writeHead(reply.statusCode ?? 502, reply.headers).end(content);
    } catch {
      // One side went away, so the other must see that too.
      response.destroy();
    }
  };

  #track<T>({ incoming, request }: Exchange, work: () => Promise<T>): Promise<T> {
    if (request && isLease(request)) return work();
    const label = request
      ? `${request.verb} ${[request.plural, request.name, request.subresource].filter(Boolean).join('/')}`
      : 'discovery';
    return this.#context.activity.track(label, !request || isRead(request) ? incoming.url : undefined, work);
  }

  async #send(exchange: Exchange): Promise<{ reply: IncomingMessage; content: Buffer }> {
    const { admin, footprint, refusals, rules, signal } = this.#context;
    const { request, effect } = exchange;
    // A simulated 409 would lack the watch event that a correct operator may rely on to retry.
    if (request && effect === 'conflict') {
      const annotations = { [CONFLICT_ANNOTATION]: randomUUID() };
      // If the object is gone or refuses the change, the operator's own write will find that out too.
      await patchMetadata(admin, request, { annotations }, signal).catch(() => {});
    }
    const storesObject =
      request && !request.subresource && ['create', 'update', 'patch'].includes(request.verb);
    const [before] =
      storesObject && request.verb !== 'create' ? await readObjects(admin, request, signal) : [];
    const reply = await this.#forward(exchange, signal);
    const content = await buffer(reply);
    const status = reply.statusCode ?? 502;
    if (request) {
      const text = content.toString();
      footprint.record(request, status, text);
      refusals.recordOperator(request, status, text);
    }
    if (storesObject && status < 300) {
      await rules.addImplied(
        request,
        status === 201 ? undefined : (before ?? {}),
        parseObject(content.toString()),
      );
    }
    return { reply, content };
  }

  async #stream(exchange: Exchange): Promise<void> {
    const { response, effect } = exchange;
    const scope = createScope({ signal: this.#context.signal });
    response.on('close', () => scope.close());
    const reply = await this.#track(exchange, () => this.#forward(exchange, scope.signal));
    response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
    for await (const chunk of reply) {
      if (effect === 'stale-cache')
        await this.#context.activity.holdEvents(LAG_IDLE_MS, MAX_LAG_MS, scope.signal);
      if (this.#isCutOff) return;
      response.write(chunk);
    }
    response.end();
  }

  async #forward({ incoming, body, request }: Exchange, signal: AbortSignal): Promise<IncomingMessage> {
    // Go clients prefer protobuf but also read JSON, which we can read too.
    const accepted = incoming.headers.accept
      ?.split(',')
      .filter((type) => !type.includes('kubernetes.protobuf'));
    const headers = { ...incoming.headers, accept: accepted?.join(',') || 'application/json' };
    const { method, url } = incoming;
    const reply = await forward(this.#context.upstream, { method, url, headers }, body, signal);
    if (request && reply.statusCode === 403) {
      this.#context.forbidden.add(
        `${request.verb} ${[request.plural, request.subresource].filter(Boolean).join('/')}`,
      );
    }
    return reply;
  }
}
