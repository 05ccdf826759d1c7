import { type Backoff, backoffDelay, checkBackoff } from '../async/backoff.ts';
import { sleep } from '../async/sleep.ts';
import { TimeSlice } from '../async/time-slice.ts';
import { checkClient } from '../client/check-client.ts';
import type { KubeClient, WatchOptions } from '../client/kube-client.ts';
import type { PagedListOptions } from '../client/list.ts';
import { ConnectionError } from '../errors/connection-error.ts';
import { KubeError } from '../errors/kube-error.ts';
import { hasCause, isBadReply, isExpired, isTransient } from '../errors/predicates.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { type Change, Snapshot } from './snapshot.ts';
import { type ResumeOptions, shortestStreamMs } from './watch.ts';

export interface ListWatchOptions<T> extends Omit<WatchOptions, 'resourceVersion'> {
  pageSize?: number | undefined;
  /** Pauses between failures. Default: from 200 ms up to 30 s. It never gives up. */
  backoff?: Omit<Backoff, 'attempts'> | undefined;
  /** Slims each object before it is kept and reported. It must leave the name, namespace, UID and resourceVersion. */
  transform?: ((object: T) => T) | undefined;
  /** Reports a permanent error of the first list (no permission, no such kind) as an `error` event instead of throwing it. */
  keepTrying?: boolean | undefined;
}

/** More types may be added. */
export type ListWatchEvent<T> =
  | Change<T>
  /** A list is complete: the changes so far add up to the server's state at this version. */
  | { type: 'synced'; resourceVersion: string }
  /** What you hold may be stale until the next try, which follows by itself. */
  | { type: 'error'; error: KubeError | ConnectionError; retryInMs: number };

// A stream that ends sooner than this did not work, whatever it sent.
const HEALTHY_STREAM_MS = 900;

/**
 * Lists, then watches, until you leave the loop or the signal aborts (it then throws `signal.reason`).
 * It resumes a broken stream, relists when it must, and reports what changed meanwhile; an object that was
 * recreated is a delete and an add. It keeps the objects that it yields, so do not change them.
 *
 * @example
 * for await (const event of listWatch(client, Nodes, { signal })) {
 *   if (event.type === 'deleted') console.log(event.object.metadata?.name);
 * }
 */
export function listWatch<T extends KubeObject>(
  client: Pick<KubeClient, 'list' | 'watch'>,
  resource: Resource<T>,
  options: ListWatchOptions<T> = {},
): AsyncGenerator<ListWatchEvent<T>, never> {
  checkClient(client);
  return followChanges(client, resource, options, 'resume');
}

/** With `relist`, every gap in the watch is reported as an `error`, and ends with a `synced`. */
export async function* followChanges<T extends KubeObject>(
  client: Pick<KubeClient, 'list' | 'watch'>,
  resource: Resource<T>,
  options: ListWatchOptions<T>,
  afterFault: 'resume' | 'relist',
): AsyncGenerator<ListWatchEvent<T>, never> {
  const { backoff: givenBackoff, transform = (object: T): T => object, keepTrying, ...selection } = options;
  const backoff = { initialMs: 200, maxMs: 30_000, ...givenBackoff };
  checkBackoff(backoff);
  const snapshot = new Snapshot<T>();
  let resourceVersion: string | undefined;
  let hasSynced = false;
  let failures = 0;
  let relists = 0;
  let wasInterrupted = false;

  // A function of its own, so that the listed objects are not held for as long as the watch lasts.
  async function* relist(): AsyncGenerator<ListWatchEvent<T>, string> {
    // Only our own client knows `mapItem`.
    let isTransformed = false;
    const listOptions: PagedListOptions<T> = {
      ...selection,
      maxRetries: 0,
      timeoutMs: selection.idleTimeoutMs,
      mapItem(object) {
        isTransformed = true;
        return transform(object);
      },
    };
    const list = await client.list(resource, listOptions);
    const objects = isTransformed ? list.items : list.items.map((object) => transform(object));
    const slice = new TimeSlice();
    for (const object of await snapshot.missingFrom(objects)) {
      options.signal?.throwIfAborted();
      yield snapshot.remove(object, true);
      if (slice.isOver) await slice.pause();
    }
    for (const object of objects) {
      for (const change of snapshot.put(object, hasSynced)) {
        options.signal?.throwIfAborted();
        yield change;
      }
      if (slice.isOver) await slice.pause();
    }
    hasSynced = true;
    yield { type: 'synced', resourceVersion: list.resourceVersion };
    return list.resourceVersion;
  }

  for (;;) {
    let error: KubeError | ConnectionError | undefined;
    let watchedSince = Infinity;
    try {
      const afterInterruption = wasInterrupted && resourceVersion !== undefined;
      resourceVersion ??= yield* relist();
      const resume: ResumeOptions = { ...selection, resourceVersion, afterInterruption, checkObjects: true };
      watchedSince = performance.now();
      for await (const event of client.watch(resource, resume)) {
        if (event.type === 'BOOKMARK') {
          resourceVersion = event.resourceVersion || resourceVersion;
          continue;
        }
        failures = relists = 0;
        resourceVersion = event.object.metadata?.resourceVersion ?? resourceVersion;
        const object = transform(event.object);
        if (event.type === 'DELETED') yield snapshot.remove(object, false);
        else for (const change of snapshot.put(object, false)) yield change;
      }
    } catch (caught) {
      options.signal?.throwIfAborted();
      if (!(caught instanceof KubeError || caught instanceof ConnectionError)) throw caught;
      if (!hasSynced && !keepTrying && !isTransient(caught) && !isBadReply(caught)) throw caught;
      error = caught;
    }
    const watchedMs = performance.now() - watchedSince;
    wasInterrupted = error !== undefined || watchedMs < shortestStreamMs(selection);
    const wasHealthy = watchedMs >= HEALTHY_STREAM_MS && !(error instanceof KubeError);
    if (wasHealthy && !error) {
      failures = relists = 0;
      continue;
    }
    if (wasHealthy) failures = relists = 0;
    if (afterFault === 'relist') error ??= endedAtOnce(resource);
    if (afterFault === 'relist' || needsRelist(error)) resourceVersion = undefined;
    // A 410 after an outage means that the server is back, so the outage's long pauses no longer apply.
    failures = needsRelist(error) ? ++relists : failures + 1;
    const retryInMs = Math.max(
      backoffDelay(failures, backoff),
      (error instanceof KubeError && error.retryAfterMs) || 0,
    );
    if (error) yield { type: 'error', error, retryInMs };
    await sleep(retryInMs, options);
  }
}

function endedAtOnce({ plural }: Resource): ConnectionError {
  return new ConnectionError(`The watch of ${plural} ended as soon as it began.`, {
    code: 'ECONNRESET',
    requestSent: true,
  });
}

function needsRelist(error: unknown): boolean {
  return isBadReply(error) || isExpired(error) || hasCause(error, 'ResourceVersionTooLarge');
}
