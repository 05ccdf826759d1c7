import type { KubeObject, Transport, TransportRequest, TransportResponse, WatchEvent } from '@keelson/core';
import { untilAborted } from '@keelson/core/toolkit';
import type { Wire } from '../wire.ts';
import { type DryRunAction, firstReply, type Reactor } from './action.ts';
import type { Outcome } from './outcome.ts';
import type { Recorder } from './record/recorder.ts';
import { notAllowed, notFound } from './api-errors.ts';
import { parseBody } from './requests/body.ts';
import type { Catalog } from './requests/catalog.ts';
import { readPath } from './requests/read-path.ts';
import { parseRoute } from './requests/route.ts';
import { toAction } from './requests/to-action.ts';
import { get, list, listReply } from './state/reads.ts';
import { adopt, toListing, type View } from './state/view.ts';
import { watchView } from './state/watch.ts';
import { Writes } from './state/writes.ts';

interface Parts {
  view: View;
  catalog: Catalog;
  recorder: Recorder;
  /** The manager of writes that name none. */
  fieldManager: string | undefined;
  prependReactors: readonly Reactor[];
  appendReactors: readonly Reactor[];
  honorFinalizers: boolean;
}

type Events = AsyncIterable<WatchEvent<KubeObject>>;

/** Answers every request itself. It has no connection: all that can leave it are the questions to the getter. */
export class DryRunTransport implements Transport {
  readonly #parts: Parts;
  readonly #writes: Writes;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#writes = new Writes(parts.view, parts.honorFinalizers);
  }

  async send(request: TransportRequest): Promise<TransportResponse> {
    const { reply = '', isCreated } = await untilAborted(this.#answer(request), request.signal);
    const body = typeof reply === 'string' ? reply : JSON.stringify(reply);
    const headers = { 'content-type': body.startsWith('{') ? 'application/json' : 'text/plain' };
    return { status: isCreated ? 201 : 200, headers, body };
  }

  async stream(request: TransportRequest): Promise<TransportResponse<AsyncIterable<string>>> {
    const { view, recorder, prependReactors } = this.#parts;
    const { signal, query } = request;
    const action = await this.#actionOf(request);
    if (!action) throw notAllowed(`a watch of ${request.path}`);
    const reacted = await untilAborted(this.#react(prependReactors, action), signal);
    const entry = recorder.record(action, {});
    if (reacted === undefined) recorder.log(entry, {});
    else if (!(Symbol.asyncIterator in Object(reacted))) {
      throw new TypeError(
        "A reactor must answer a watch with an async iterable of events. Check the action's verb.",
      );
    }
    const timeoutMs = Number(query.get('timeoutSeconds') ?? Infinity) * 1000;
    const events = (reacted as Events | undefined) ?? watchView(view, action, { signal, timeoutMs });
    return { status: 200, headers: {}, body: linesOf(action, events, signal) };
  }

  close(): void {
    // There is nothing to release: the getter's client belongs to whoever made it.
  }

  async #actionOf(request: TransportRequest): Promise<DryRunAction | undefined> {
    const route = parseRoute(request.path);
    if (!route) return undefined;
    const body = parseBody(request);
    return toAction(request, route, await this.#parts.catalog.find(route, body, request.signal), body);
  }

  async #answer(request: TransportRequest): Promise<Outcome> {
    const { view, catalog, recorder, prependReactors } = this.#parts;
    const action = await this.#actionOf(request);
    if (!action) return { reply: await readPath(request, catalog, view.getter) };
    const reacted = await this.#react(prependReactors, action);
    if (reacted !== undefined) {
      recorder.record(action, {});
      return { reply: toReply(action, reacted) };
    }
    const outcome = await this.#perform(action, request).catch((failure: unknown): Outcome => ({ failure }));
    recorder.log(recorder.record(action, outcome), outcome);
    if ('failure' in outcome) throw outcome.failure;
    return outcome;
  }

  async #react(reactors: readonly Reactor[], action: DryRunAction): Promise<object | string | undefined> {
    try {
      return await firstReply(reactors, action);
    } catch (failure) {
      this.#parts.recorder.record(action, { failure });
      throw failure;
    }
  }

  async #perform(action: DryRunAction, { path, query, signal }: TransportRequest): Promise<Outcome> {
    const { view, appendReactors, fieldManager } = this.#parts;
    const fallback = async (): Promise<Wire | string | undefined> => {
      const reply = await firstReply(appendReactors, action);
      return reply === undefined ? undefined : toReply(action, reply);
    };
    switch (action.verb) {
      case 'list':
        return list(view, action, signal);
      case 'get': {
        if (action.subresource !== 'log') return get(view, action, signal);
        const reply =
          (await view.getter?.handlePath?.(`${path}?${query.toString()}`, { signal })) ?? (await fallback());
        return reply === undefined ? { failure: notFound(action), isUnhandled: true } : { reply };
      }
      case 'watch':
        throw notAllowed('a watch through request(). Use watch()');
      case 'connect': {
        const reply = await fallback();
        if (reply === undefined)
          throw notAllowed(`${path}, which may have effects. Answer it with a reactor`);
        return { reply };
      }
      default: {
        const outcome = await this.#writes.perform({ fieldManager, ...action }, signal);
        const reply = outcome.unapplied === undefined ? undefined : await fallback();
        return reply === undefined ? outcome : { ...outcome, reply };
      }
    }
  }
}

function toReply(action: DryRunAction, reply: object | string): Wire | string {
  if (typeof reply === 'string') return reply;
  return action.verb === 'list'
    ? listReply(action, toListing(action.resource, reply))
    : adopt(action.resource, reply);
}

async function* linesOf(
  { resource }: DryRunAction,
  events: Events,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const iterator = events[Symbol.asyncIterator]();
  try {
    // A reactor's events know nothing of the signal.
    for (let next; !(next = await untilAborted(iterator.next(), signal)).done;) {
      const { value: event } = next;
      const object =
        event.type === 'BOOKMARK'
          ? { metadata: { resourceVersion: event.resourceVersion } }
          : adopt(resource, event.object);
      yield `${JSON.stringify({ type: event.type, object })}\n`;
    }
  } finally {
    iterator.return?.().catch(() => {});
  }
}
