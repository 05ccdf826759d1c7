import { Notifier } from '../async/notifier.ts';
import { notify } from '../async/notify.ts';
import { RetryPolicy, type RetryPolicyOptions } from '../async/retry-policy.ts';
import type { KubeClient, Selection } from '../client/kube-client.ts';
import { formatKey, keyOf, type KubeObject, type ObjectKey } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { followChanges, type ListWatchEvent, type ListWatchOptions } from './list-watch.ts';

export interface LiveSetOptions<T>
  extends
    Selection,
    RetryPolicyOptions,
    Pick<ListWatchOptions<T>, 'transform' | 'idleTimeoutMs' | 'backoff'> {
  /** Ends the watch. */
  signal: AbortSignal;
  /** Called after each event, and with none when the set has failed. What it throws fails the set. */
  onChange?: ((event?: ListWatchEvent<T>) => void) | undefined;
}

// Someone is waiting on a live set, so it notices a dead connection and retries sooner than a cache does.
const IDLE_TIMEOUT_MS = 30_000;
const BACKOFF = { initialMs: 100, maxMs: 2000 };
// Errors further apart than this had a working watch between them.
const SAME_OUTAGE_MS = 10_000;

/**
 * The objects of one selection, kept up to date by a watch. It knows when it is not: after any fault it lists
 * again, since a resumed watch never says when it has caught up.
 */
export class LiveSet<T extends KubeObject> {
  readonly #objects = new Map<string, T>();
  readonly #changes = new Notifier();
  readonly #signal: AbortSignal;
  #failure: Error | undefined;
  #lastError: Error | undefined;
  #isCurrent = false;
  #syncs = 0;

  constructor(client: Pick<KubeClient, 'list' | 'watch'>, resource: Resource<T>, options: LiveSetOptions<T>) {
    this.#signal = options.signal;
    this.#follow(client, resource, options).catch((error: Error) => {
      this.#isCurrent = false;
      if (!options.signal.aborted) this.#failure = error;
      this.#changes.notify();
      if (this.#failure) notify(options.onChange);
    });
  }

  /** By `namespace/name`, or by name for a cluster-scoped kind. */
  get objects(): ReadonlyMap<string, T> {
    return this.#objects;
  }

  /**
   * False before the first list, and from a fault until the next list. True means that no fault is known:
   * a watch always lags a little, so confirm with a live read before you report success.
   */
  get isCurrent(): boolean {
    return this.#isCurrent && !this.#signal.aborted;
  }

  /** How many lists have completed. If it has risen, the watch was interrupted meanwhile. */
  get syncs(): number {
    return this.#syncs;
  }

  /** The error that keeps the set from being current, while it retries. */
  get lastError(): Error | undefined {
    return this.#lastError;
  }

  /** A permanent error, such as a missing permission. The set has stopped. */
  get failure(): Error | undefined {
    return this.#failure;
  }

  get(key: ObjectKey): T | undefined {
    return this.#objects.get(formatKey(key));
  }

  /** Waits until the set is current and `condition` holds. Rejects with the `failure`, or a signal's reason. */
  until(condition: () => boolean = () => true, signal?: AbortSignal): Promise<void> {
    return this.#changes.until(() => {
      if (this.#failure) throw this.#failure;
      this.#signal.throwIfAborted();
      return this.#isCurrent && condition();
    }, signal);
  }

  async #follow(
    client: Pick<KubeClient, 'list' | 'watch'>,
    resource: Resource<T>,
    { onChange, isStartupError, afterOutageOnly, ...options }: LiveSetOptions<T>,
  ): Promise<void> {
    const { idleTimeoutMs = IDLE_TIMEOUT_MS, backoff = BACKOFF } = options;
    const watch = { ...options, idleTimeoutMs, backoff, keepTrying: true };
    const policy = new RetryPolicy({ isStartupError, afterOutageOnly });
    let lastErrorAt = 0;
    for await (const event of followChanges(client, resource, watch, 'relist')) {
      if (event.type === 'error') {
        this.#isCurrent = false;
        this.#lastError = event.error;
        // Not on each list: a role that may list but not watch would be retried for ever.
        if (performance.now() - lastErrorAt > SAME_OUTAGE_MS) policy.reset();
        lastErrorAt = performance.now();
        if (!policy.shouldRetry(event.error)) throw event.error;
      } else if (event.type === 'synced') {
        this.#isCurrent = true;
        this.#lastError = undefined;
        this.#syncs++;
      } else if (event.type === 'deleted') this.#objects.delete(formatKey(keyOf(event.object)));
      else this.#objects.set(formatKey(keyOf(event.object)), event.object);
      onChange?.(event);
      this.#changes.notify();
    }
  }
}
