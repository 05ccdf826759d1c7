import { startTimer } from '../async/timer.ts';
import type { WatchEvent, WatchOptions } from '../client/kube-client.ts';
import { listAll } from '../client/list.ts';
import { collectionPath } from '../client/paths.ts';
import { type Call, FINISHED, parseJson, type Requester, toSearchParams } from '../client/requester.ts';
import { selectionQuery } from '../client/selection.ts';
import { decodeInPlace } from '../codec/decode.ts';
import { typeOf } from '../codec/models.ts';
import { ConnectionError } from '../errors/connection-error.ts';
import { KubeError, parseStatus } from '../errors/kube-error.ts';
import { quote } from '../errors/text.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { LineSplitter } from './lines.ts';

export async function* watchOnce<T extends KubeObject>(
  requester: Requester,
  resource: Resource<T>,
  options: WatchOptions,
): AsyncGenerator<WatchEvent<T>> {
  const { idleTimeoutMs = 120_000 } = options;
  if (!(idleTimeoutMs >= 1500 && Number.isFinite(idleTimeoutMs))) {
    throw new RangeError(
      `idleTimeoutMs must be a finite number from 1500 up, but is ${quote(idleTimeoutMs)}.`,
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
  const expectSound = (): (() => void) =>
    startTimer(idleTimeoutMs, () =>
      scope.close(broken(call, `was silent for ${idleTimeoutMs} ms`, 'ETIMEDOUT')),
    );
  let heard = expectSound();
  try {
    const lines = new LineSplitter();
    for await (const piece of await requester.stream(call, scope.signal)) {
      // A slow consumer is not a silent server.
      heard();
      for (const line of lines.push(piece)) {
        scope.signal.throwIfAborted();
        yield toEvent<T>(line, call, type);
      }
      heard = expectSound();
    }
    scope.signal.throwIfAborted();
    if (lines.isMidLine) throw broken(call, 'ended in the middle of an event', 'ECONNRESET');
  } catch (error) {
    scope.signal.throwIfAborted();
    throw error;
  } finally {
    heard();
    scope.close(FINISHED);
  }
}

function toEvent<T extends KubeObject>(line: string, call: Call, modelType: string): WatchEvent<T> {
  const { type, object } = (parseJson(line, call) ?? {}) as { type?: string; object?: T & { code?: number } };
  if (type === 'ERROR')
    throw new KubeError(parseStatus(object?.code ?? 500, object), { request: `WATCH ${call.path}` });
  if (type === 'BOOKMARK') return { type, resourceVersion: object?.metadata?.resourceVersion ?? '' };
  if (object && (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED')) {
    return { type, object: decodeInPlace(object, modelType) as T };
  }
  throw broken(call, 'sent something other than an event', 'EBADREPLY');
}

function broken(call: Call, what: string, code: string): ConnectionError {
  return new ConnectionError(`The watch of ${call.path} ${what}.`, { code, requestSent: true });
}
