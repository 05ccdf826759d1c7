import { setImmediate } from 'node:timers/promises';
import { ConfigMaps, createClientFromTransport } from '@keelson/core';
import * as fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { InformerCache } from '../informer-cache.ts';

const NAMES = ['a', 'b'];
const isSelected = (object) => object?.metadata.labels.app === 'in';

/** A server whose watch and whose replies to writes are delivered only when the test says so. */
class SlowServer {
  readonly objects = new Map();
  readonly log = [];
  readonly replies: (() => void)[] = [];
  #watch;

  /** Each write gets the next version. The log holds the state that it left, `undefined` for a deletion. */
  write(name, app) {
    const before = this.objects.get(name);
    if (!app && !before) return undefined;
    const resourceVersion = String(this.log.length + 1);
    const uid = before?.metadata.uid ?? `uid-${resourceVersion}`;
    const metadata = { namespace: 'ns', name, uid, resourceVersion, labels: { app } };
    const after = app && { apiVersion: 'v1', kind: 'ConfigMap', metadata };
    this.objects.set(name, after);
    this.log.push({ name, before, after, resourceVersion });
    return after ?? { apiVersion: 'v1', kind: 'Status', details: { uid } };
  }

  deliver(count) {
    const watch = this.#watch;
    for (; watch && count > 0 && watch.position < this.log.length; count--) {
      const { before, after, resourceVersion } = this.log[watch.position++];
      if (isSelected(after)) watch.send(isSelected(before) ? 'MODIFIED' : 'ADDED', after);
      else if (isSelected(before))
        watch.send('DELETED', { ...before, metadata: { ...before.metadata, resourceVersion } });
    }
  }

  bookmark() {
    this.#watch?.send('BOOKMARK', { metadata: { resourceVersion: String(this.#watch.position) } });
  }

  expire() {
    this.#watch?.send('ERROR', { code: 410, reason: 'Expired' });
    this.#watch = undefined;
  }

  get isWatched() {
    return this.#watch !== undefined;
  }

  async send({ method, path, query, body }) {
    const reply = (status, value) => ({ status, headers: {}, body: JSON.stringify(value) });
    if (method === 'GET') {
      const name = query.get('fieldSelector')?.split('=')[1];
      const items = [...this.objects.values()].filter(
        (object) => isSelected(object) && (!name || object.metadata.name === name),
      );
      return reply(200, { metadata: { resourceVersion: String(this.log.length) }, items });
    }
    const { app, gracePeriodSeconds, isLost = gracePeriodSeconds === 1 } = JSON.parse(body);
    const result = this.write(path.split('/').at(-1), app);
    await new Promise<void>((resolve) => this.replies.push(resolve));
    return isLost
      ? reply(504, {})
      : reply(result ? 200 : 404, result ?? { kind: 'Status', reason: 'NotFound' });
  }

  async stream({ query, signal }) {
    const body = new ReadableStream({
      start: (controller) => {
        const send = (type, object) => controller.enqueue(`${JSON.stringify({ type, object })}\n`);
        const watch = (this.#watch = { position: Number(query.get('resourceVersion')), send });
        signal.addEventListener('abort', () => {
          if (this.#watch === watch) this.#watch = undefined;
          controller.error(signal.reason);
        });
      },
    });
    return { status: 200, headers: {}, body };
  }

  close() {}
}

const write = { name: fc.constantFrom(...NAMES), app: fc.constantFrom('in', 'in', 'out', undefined) };
const step = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      ...write,
      type: fc.constant('own'),
      isLost: fc.constantFrom(false, false, false, true),
    }),
  },
  { weight: 4, arbitrary: fc.record({ type: fc.constant('reply'), index: fc.nat(3) }) },
  { weight: 3, arbitrary: fc.record({ ...write, type: fc.constant('other') }) },
  { weight: 3, arbitrary: fc.record({ type: fc.constant('deliver'), count: fc.nat(3) }) },
  { weight: 1, arbitrary: fc.record({ type: fc.constantFrom('bookmark', 'expire') }) },
);

it('never answers with a state older than an own write, and ends equal to the server, in any order of events', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 40 }), async (steps) => {
      const server = new SlowServer();
      server.write('other', 'out');
      const client = createClientFromTransport(server, { maxRetries: 0 });
      const cache = new InformerCache(client);
      const informer = cache.informerFor(ConfigMaps, {
        labelSelector: 'app=in',
        backoff: { initialMs: 0, maxMs: 0 },
      });
      const told = new Map();
      informer.subscribe({
        onAdd: ({ metadata }) => told.set(metadata.name, metadata.resourceVersion),
        onUpdate: (_, { metadata }) => told.set(metadata.name, metadata.resourceVersion),
        onDelete: ({ metadata }) => told.delete(metadata.name),
      });
      const stop = new AbortController();
      const running = cache.run({ signal: stop.signal });
      const watching = () => vi.waitUntil(() => server.isWatched, { interval: 1, timeout: 20_000 });
      await watching();

      /** By name, the place in the log of the latest own write whose call has ended. */
      const floors = new Map();
      const versionOf = (object) => (isSelected(object) ? object.metadata.resourceVersion : undefined);
      for (const { type, name, app, isLost, index, count } of steps) {
        if (type === 'own') {
          const [key, place] = [{ namespace: 'ns', name }, server.log.length];
          const hasEffect = app || server.objects.get(name);
          const call = app
            ? client.patch(ConfigMaps, key, { type: 'merge', body: { app, isLost } })
            : client.delete(ConfigMaps, key, { gracePeriodSeconds: Number(isLost) });
          void call
            .catch(() => {})
            .then(() => hasEffect && floors.set(name, Math.max(place, floors.get(name) ?? 0)));
        } else if (type === 'reply') server.replies.splice(index % server.replies.length, 1)[0]?.();
        else if (type === 'other') server.write(name, app);
        else if (type === 'deliver') server.deliver(count);
        else server[type]();
        await setImmediate();
        for (const [name, floor] of floors) {
          const allowed = server.log.slice(floor).filter((entry) => entry.name === name);
          const cached = await cache.find(ConfigMaps, { namespace: 'ns', name });
          expect(allowed.map(({ after }) => versionOf(after))).toContain(cached?.metadata.resourceVersion);
        }
      }

      for (const reply of server.replies) reply();
      await watching();
      server.deliver(Infinity);
      const live = NAMES.map((name) => versionOf(server.objects.get(name)));
      await vi.waitFor(
        () => {
          expect(NAMES.map((name) => versionOf(informer.get({ namespace: 'ns', name })))).toEqual(live);
          expect(NAMES.map((name) => told.get(name))).toEqual(live);
        },
        { interval: 1, timeout: 5000 },
      );
      stop.abort();
      await running;
    }),
    { seed: 1, numRuns: 300 },
  );
}, 120_000);
