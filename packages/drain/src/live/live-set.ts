import {
  formatKey,
  isExpired,
  keyOf,
  type KubeClient,
  type KubeObject,
  listWatch,
  type ListWatchEvent,
  type ListWatchOptions,
  type Resource,
} from '@keelson/core';
import { createPatience } from './patience.ts';

interface LiveSetOptions<T> extends Pick<
  ListWatchOptions<T>,
  'namespace' | 'labelSelector' | 'fieldSelector' | 'transform'
> {
  signal: AbortSignal;
  /** Called after each change, and with no event when the set has failed for good. */
  onChange: (event?: ListWatchEvent<T>) => void;
}

// A drain is short and someone waits for it, so it notices a dead connection and retries sooner than a cache would.
const TIMING = { idleTimeoutMs: 30_000, backoff: { initialMs: 100, maxMs: 2000 } };
// Errors further apart than this had a working watch between them.
const SAME_OUTAGE_MS = 10_000;

/** The objects of one selection, kept current until the signal aborts. */
export class LiveSet<T extends KubeObject> {
  /** By `namespace/name`. */
  readonly objects: Map<string, T> = new Map();
  /** An error that will not pass, such as a missing permission. The objects are stale from then on. */
  failure: Error | undefined;
  #isSynced = false;

  constructor(client: Pick<KubeClient, 'list' | 'watch'>, resource: Resource<T>, options: LiveSetOptions<T>) {
    this.#follow(client, resource, options).catch((error: Error) => {
      if (options.signal.aborted) return;
      this.failure = error;
      options.onChange();
    });
  }

  /** Whether the first list is in. Throws the `failure`, so that a wait on this set ends. */
  isSynced(): boolean {
    if (this.failure) throw this.failure;
    return this.#isSynced;
  }

  async #follow(
    client: Pick<KubeClient, 'list' | 'watch'>,
    resource: Resource<T>,
    { onChange, ...selection }: LiveSetOptions<T>,
  ): Promise<void> {
    let mayPass = createPatience();
    let lastErrorAt = 0;
    for await (const event of listWatch(client, resource, { ...selection, ...TIMING, keepTrying: true })) {
      if (event.type === 'error') {
        if (isExpired(event.error)) continue;
        if (performance.now() - lastErrorAt > SAME_OUTAGE_MS) mayPass = createPatience();
        lastErrorAt = performance.now();
        if (!mayPass(event.error)) throw event.error;
      } else if (event.type === 'synced') this.#isSynced = true;
      else if (event.type === 'deleted') this.objects.delete(formatKey(keyOf(event.object)));
      else this.objects.set(formatKey(keyOf(event.object)), event.object);
      onChange(event);
    }
  }
}
