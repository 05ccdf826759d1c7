// An API server in this process. Its objects are kept off the heap, so that the heap is the operator's alone.
import { EventEmitter, on } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { createClientFromTransport, type KubeClient, type KubeObject, parseSelector } from '@keelson/core';

export class StandIn {
  readonly client: KubeClient;
  /** How many objects its lists have returned. */
  listed = 0;
  /** It answers every create with a 500 that has this message. */
  failure = '';
  readonly #events = new EventEmitter();
  #version = 10_000_000;

  constructor(count: number, objectAt: (index: number) => KubeObject) {
    const stored = Array.from({ length: count }, (_, index) => {
      const object = objectAt(index);
      return { labels: object.metadata?.labels, json: Buffer.from(JSON.stringify(object)) };
    });
    const page = (query: URLSearchParams): string => {
      const selector = parseSelector(query.get('labelSelector') ?? '');
      const selected = stored.filter(({ labels }) => selector.matches(labels));
      const from = Number(query.get('continue'));
      const to = from + Number(query.get('limit'));
      const items = selected.slice(from, to).map(({ json }) => json.toString());
      const metadata = {
        resourceVersion: `${this.#version}`,
        continue: to < selected.length ? `${to}` : undefined,
      };
      this.listed += items.length;
      return `{"kind":"List","apiVersion":"v1","metadata":${JSON.stringify(metadata)},"items":[${items.join(',')}]}`;
    };
    const lines = async function* (events: AsyncIterable<string[]>): AsyncGenerator<string> {
      for await (const event of events) yield* event;
    };
    this.client = createClientFromTransport({
      send: async ({ method, query }) => {
        await setImmediate();
        return method === 'GET'
          ? { status: 200, headers: {}, body: page(query) }
          : { status: 500, headers: {}, body: JSON.stringify({ kind: 'Status', message: this.failure }) };
      },
      stream: async ({ signal }) => ({
        status: 200,
        headers: {},
        body: lines(on(this.#events, 'line', { signal })),
      }),
      close() {},
    });
  }

  /** Reports a change of this object to the watch. */
  change(name: string): void {
    const metadata = { namespace: 'default', name, uid: name, resourceVersion: `${++this.#version}` };
    this.#events.emit('line', `${JSON.stringify({ type: 'MODIFIED', object: { metadata } })}\n`);
  }
}
