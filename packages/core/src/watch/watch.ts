import { startTimer } from '../async/timer.ts';
import type { WatchEvent, WatchOptions } from '../client/kube-client.ts';
import { listAll } from '../client/list.ts';
import { collectionPath } from '../client/paths.ts';
import { acceptFor, decodeObject, isWellFormed } from '../client/replies.ts';
import { type Call, FINISHED, parseJson, type Requester, toSearchParams } from '../client/requester.ts';
import { selectionQuery } from '../client/selection.ts';
import { typeOf } from '../codec/models.ts';
import { ConnectionError } from '../errors/connection-error.ts';
import { KubeError, parseStatus } from '../errors/kube-error.ts';
import { quote } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { LineSplitter } from './lines.ts';
import { checkVersion } from './version-check.ts';

/** For `listWatch`. */
export interface ResumeOptions extends WatchOptions {
  /** Refuses objects that would corrupt a cache. */
  checkObjects?: boolean | undefined;
  /** The last stream was interrupted, so this may be another server, or one that was restored. */
  afterInterruption?: boolean | undefined;
}

const DEFAULT_IDLE_TIMEOUT_MS = 120_000;
const SUSPICIOUS_SILENCE_MS = 2000;

/** The server is asked to keep each stream open for at least this long. */
export function shortestStreamMs({ idleTimeoutMs = DEFAULT_IDLE_TIMEOUT_MS }: WatchOptions): number {
  return 1000 * Math.max(1, Math.floor(0.0006 * idleTimeoutMs));
}

export async function* watchOnce<T extends KubeObject>(
  requester: Requester,
  resource: Resource<T>,
  options: ResumeOptions,
): AsyncGenerator<WatchEvent<T>> {
  const { idleTimeoutMs = DEFAULT_IDLE_TIMEOUT_MS } = options;
  if (!(idleTimeoutMs >= 1500 && Number.isFinite(idleTimeoutMs))) {
    throw new RangeError(
      `idleTimeoutMs must be a finite number of at least 1500, but is ${quote(idleTimeoutMs)}.`,
    );
  }
  let { resourceVersion } = options;
  // The server can do this itself, but on some etcd versions it then fails the stream with a 500 or 504.
  if (!resourceVersion || resourceVersion === '0') {
    const list = await listAll(requester, resource, options);
    for (const object of list.items) yield { type: 'ADDED', object };
    resourceVersion = list.resourceVersion;
  }
  const call: Call = {
    method: 'GET',
    path: collectionPath(resource, options.namespace),
    headers: acceptFor(resource, 'object'),
    query: toSearchParams({
      ...selectionQuery(options),
      watch: true,
      resourceVersion,
      allowWatchBookmarks: true,
      // Bookmarks are no heartbeat; only the stream's end proves it alive. Random, so that clients spread out.
      timeoutSeconds: Math.max(1, Math.floor((idleTimeoutMs / 1000) * (0.6 + 0.2 * Math.random()))),
    }),
  };
  const type = typeOf(resource);
  const scope = requester.openScope({ signal: options.signal });
  const armIdleTimer = (): (() => void) =>
    startTimer(idleTimeoutMs, () =>
      scope.close(broken(call, `was silent for ${idleTimeoutMs} ms`, 'ETIMEDOUT')),
    );
  let cancelIdleTimer = armIdleTimer();
  const verify = (): void =>
    void checkVersion(requester, call, options, resourceVersion, scope.signal).then(
      (error) => error && scope.close(error),
    );
  const cancelCheck = options.afterInterruption
    ? startTimer(Math.min(SUSPICIOUS_SILENCE_MS, idleTimeoutMs / 4), verify)
    : undefined;
  try {
    const lines = new LineSplitter();
    for await (const piece of await requester.stream(call, scope.signal)) {
      // A slow consumer is not a silent server.
      cancelIdleTimer();
      const complete = lines.push(piece);
      if (!complete) throw broken(call, 'sent an event of over 32 MiB', 'EBADREPLY');
      for (const line of complete) {
        cancelCheck?.();
        scope.signal.throwIfAborted();
        const event = toEvent(line, call, resource, type);
        if (options.checkObjects && event.type !== 'BOOKMARK' && !isWellFormed(event.object))
          throw broken(call, 'sent a malformed object', 'EBADREPLY');
        yield event;
      }
      cancelIdleTimer = armIdleTimer();
    }
    scope.signal.throwIfAborted();
    if (lines.isMidLine) throw broken(call, 'ended in the middle of an event', 'ECONNRESET');
  } catch (error) {
    scope.signal.throwIfAborted();
    throw error;
  } finally {
    cancelIdleTimer();
    cancelCheck?.();
    scope.close(FINISHED);
  }
}

function toEvent<T extends KubeObject>(
  line: string,
  call: Call,
  resource: Resource<T>,
  modelType: string,
): WatchEvent<T> {
  const { type, object } = (parseJson(line, call) ?? {}) as { type?: string; object?: T & { code?: number } };
  if (type === 'ERROR')
    throw new KubeError(parseStatus(object?.code ?? 500, object), { request: `WATCH ${call.path}` });
  if (type === 'BOOKMARK') return { type, resourceVersion: object?.metadata?.resourceVersion ?? '' };
  if (isRecord(object) && (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED')) {
    return { type, object: decodeObject(resource, object, modelType) };
  }
  throw broken(call, 'sent something other than an event', 'EBADREPLY');
}

function broken(call: Call, what: string, code: string): ConnectionError {
  return new ConnectionError(`The watch of ${call.path} ${what}.`, { code, requestSent: true });
}
