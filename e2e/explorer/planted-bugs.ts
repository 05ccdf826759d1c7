import { randomUUID } from 'node:crypto';
import { createOrRetain } from '@keelson/apiclient';
import {
  ClusterRoles,
  ConfigMaps,
  getIfExists,
  isConflict,
  isTransient,
  type KubeObject,
  listWatch,
  type ListWatchEvent,
  retry,
  Secrets,
} from '@keelson/core';
import { LiveSet, unlessNotFound } from '@keelson/core/toolkit';
import { addFinalizer, hasFinalizer, removeFinalizer } from '@keelson/runtime';
import type { ExploreOptions, Fault, OperatorContext } from '@keelson/testenv';
import { Widgets } from '../support/widgets.ts';

interface PlantedBug extends Pick<ExploreOptions, 'start' | 'observe' | 'runTimeoutMs'> {
  /** The first fault that shows it. */
  foundBy: Fault;
  difference: string | RegExp;
  deletes?: boolean;
}

type Reconcile = (widget: KubeObject, event: ListWatchEvent<KubeObject>) => Promise<unknown>;

const FINALIZER = 'example.com/clean-up';
const EVERY_ERROR = { shouldRetry: () => true, backoff: { attempts: Infinity, initialMs: 10, maxMs: 50 } };

/** A small operator without a cache. It reconciles on each new generation, and retries every error. */
function operator(
  setUp: (context: OperatorContext) => Reconcile | Promise<Reconcile>,
): ExploreOptions['start'] {
  return async (context) => {
    const { client, namespace, signal } = context;
    const reconcile = await setUp(context);
    for await (const event of listWatch(client, Widgets, { namespace, signal })) {
      if (!('object' in event)) continue;
      if (
        event.type === 'modified' &&
        event.previous.metadata?.generation === event.object.metadata?.generation
      )
        continue;
      await retry(
        async () =>
          reconcile((await getIfExists(client, Widgets, { namespace, name: 'shop' })) ?? event.object, event),
        { ...EVERY_ERROR, signal },
      );
    }
  };
}

const named = (namespace: string, name: string) => ({ metadata: { namespace, name } });
const worker = (namespace: string) => ({
  metadata: { namespace, generateName: 'worker-', labels: { role: 'worker' } },
});
const workers = (namespace: string) => ({ namespace, labelSelector: 'role=worker' });

/** Operators that each do their job when nothing goes wrong. */
export const PLANTED_BUGS: Record<string, PlantedBug> = {
  'takes its first child for proof of the second': {
    start: operator(({ client, namespace }) => async () => {
      if (await getIfExists(client, ConfigMaps, { namespace, name: 'config' })) return;
      await client.create(ConfigMaps, named(namespace, 'config'));
      await createOrRetain(client, Secrets, named(namespace, 'login'));
    }),
    foundBy: { fault: 'crash', at: 'after create configmaps/config' },
    difference: 'secrets/login: is missing',
  },

  'reports a generation as done before it does the work': {
    start: operator(({ client, namespace }) => async (widget) => {
      if ('status' in widget) return;
      await client.updateStatus(Widgets, { ...widget, status: { observedGeneration: 1 } });
      await createOrRetain(client, ConfigMaps, named(namespace, 'config'));
    }),
    foundBy: { fault: 'crash', at: 'after update widgets/shop/status' },
    difference: 'configmaps/config: is missing',
  },

  'removes its finalizer before it cleans up': {
    start: operator(({ client, namespace }) => async (widget, { type }) => {
      if (type === 'deleted') return;
      if (!widget.metadata?.deletionTimestamp) {
        await addFinalizer(client, Widgets, widget, FINALIZER);
        await createOrRetain(client, ClusterRoles, { metadata: { name: namespace } });
        return;
      }
      if (hasFinalizer(widget, FINALIZER)) await removeFinalizer(client, Widgets, widget, FINALIZER);
      await unlessNotFound(client.delete(ClusterRoles, { name: namespace }));
    }),
    deletes: true,
    foundBy: { fault: 'crash', at: 'after patch widgets/shop #2' },
    difference: 'clusterroles/<namespace>: should not exist',
  },

  'cleans up on the delete event, without a finalizer': {
    start: operator(({ client, namespace }) => async (_widget, { type }) => {
      if (type === 'deleted') await unlessNotFound(client.delete(ConfigMaps, { namespace, name: 'config' }));
      else await createOrRetain(client, ConfigMaps, named(namespace, 'config'));
    }),
    deletes: true,
    foundBy: { fault: 'crash', at: 'before delete configmaps/config' },
    difference: 'configmaps/config: should not exist',
  },

  'remembers its child only in memory': {
    start: operator(({ client, namespace }) => {
      let child;
      return async () => (child ??= await client.create(ConfigMaps, worker(namespace)));
    }),
    foundBy: { fault: 'crash', at: 'after create configmaps/*' },
    difference: /configmaps\/\*: expected 1 .*, found 2/,
  },

  'draws a new password for the copy that it had not yet written': {
    start: operator(({ client, namespace }) => async () => {
      const stringData = { password: randomUUID() };
      for (const name of ['server', 'client'])
        await createOrRetain(client, Secrets, { ...named(namespace, name), stringData });
    }),
    async observe({ client, namespace }) {
      const { items } = await client.list(Secrets, { namespace });
      return { passwords: new Set(items.map(({ data }) => data?.['password'])).size };
    },
    foundBy: { fault: 'crash', at: 'after create secrets/server' },
    difference: 'observe() passwords: expected 1, found 2',
  },

  'cannot start where it has run before': {
    start: operator(async ({ client, namespace }) => {
      await client.create(ConfigMaps, named(namespace, 'defaults'));
      return async () => {};
    }),
    foundBy: { fault: 'crash', at: 'after create configmaps/defaults' },
    difference: /^start threw: .*already exists/,
  },

  'retries for ever what it has already done': {
    start: operator(
      ({ client, namespace }) =>
        () =>
          client.create(ConfigMaps, named(namespace, 'config')),
    ),
    // The clean runs must fit too, on a busy machine.
    runTimeoutMs: 12_000,
    foundBy: { fault: 'crash', at: 'after create configmaps/config' },
    difference: /did not go quiet.*create configmaps\/config/,
  },

  'sends a create with a generated name again': {
    start: operator(({ client, namespace }) => async () => {
      if ((await client.list(ConfigMaps, workers(namespace))).items.length > 0) return;
      await retry(() => client.create(ConfigMaps, worker(namespace)), {
        ...EVERY_ERROR,
        shouldRetry: isTransient,
      });
    }),
    foundBy: { fault: 'lost-reply', at: 'create configmaps/*' },
    difference: /configmaps\/\*: expected 1 .*, found 2/,
  },

  'swallows a conflict, and ignores the event that follows': {
    start: operator(({ client }) => async (widget) => {
      await client
        .updateStatus(Widgets, { ...widget, status: { phase: 'Ready' } })
        .catch((error: unknown) => {
          if (!isConflict(error)) throw error;
        });
    }),
    foundBy: { fault: 'conflict', at: 'update widgets/shop/status' },
    difference: 'widgets/shop status.phase: expected "Ready", found nothing',
  },

  'counts its children in a cache that may lag': {
    start: operator(async ({ client, namespace, signal }) => {
      const cache = new LiveSet(client, ConfigMaps, { ...workers(namespace), signal });
      await cache.until();
      return async () => {
        for (let pass = 0; pass < 2 && cache.objects.size === 0; pass++) {
          await client
            .create(ConfigMaps, worker(namespace))
            .catch(() => cache.until(() => cache.objects.size > 0));
          // Other work, during which a cache that does not lag catches up.
          for (let count = 0; count < 5; count++)
            await client.list(Secrets, { namespace, labelSelector: `n=${count}` });
        }
      };
    }),
    foundBy: { fault: 'stale-cache', at: 'watch configmaps' },
    difference: /configmaps\/\*: expected 1 .*, found 2/,
  },
};
