import { ConnectionError, KubeError, sleep } from '@keelson/core';
import { Notifier, untilAborted } from '@keelson/core/toolkit';
import { conflict, matcher, notFound } from './store.ts';

/** What can happen to one request. The default is a true reply after a short time. */
export interface Fate {
  /** The request reaches the server after this long, whether or not the client still waits. */
  requestMs?: number;
  replyMs?: number;
  /** Answered with this error, without reaching the server. */
  error?: Error;
  /** Answered with success, without reaching the server. */
  isSwallowed?: boolean;
  isReplyLost?: boolean;
  /** For a watch: how long it holds back its first event, and each later one, and when it breaks. */
  stallMs?: number;
  lagMs?: number;
  breaksAfterMs?: number;
}

export interface Request {
  verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'evict' | 'delete';
  plural: string;
  name?: string;
  fieldSelector?: object;
}

export const unavailable = () => new KubeError({ code: 503, message: 'the server is restarting' });
export const forbidden = ({ verb, plural }) =>
  new KubeError({ code: 403, message: `cannot ${verb} resource "${plural}"` });
const connectionLost = () =>
  new ConnectionError('the connection was reset', { code: 'ECONNRESET', requestSent: true });

/** A client of a model cluster. `script` decides the fate of each request, and `served` lists those that arrived. */
export function createScriptedClient(
  cluster,
  script: (request: Request) => Fate | undefined = () => undefined,
) {
  const served: (Request & { version: number })[] = [];

  function send(request: Request, signal, handle) {
    if (signal?.aborted) return Promise.reject(signal.reason);
    const { requestMs = 1, replyMs = 0, error, isSwallowed, isReplyLost } = script(request) ?? {};
    const reply = new Promise((resolve, reject) => {
      cluster.after(requestMs, () => {
        if (error) return reject(error);
        if (isSwallowed) return resolve(undefined);
        served.push({ ...request, version: cluster.history.length });
        let answer;
        try {
          const result = handle();
          answer = () => resolve(result);
        } catch (thrown) {
          answer = () => reject(thrown);
        }
        if (isReplyLost) answer = () => reject(connectionLost());
        return replyMs > 0 ? cluster.after(replyMs, answer) : answer();
      });
    });
    return untilAborted(reply, signal);
  }

  function read(plural, name) {
    const object = cluster.find(plural, name);
    if (!object) throw notFound(plural, name);
    return object;
  }

  /** The name, unless the object has changed since that version. */
  function guarded(plural, { name, resourceVersion }) {
    if (resourceVersion && resourceVersion !== read(plural, name).metadata.resourceVersion)
      throw conflict(plural, 'the object has been modified');
    return name;
  }

  async function* watch({ plural }, { signal, resourceVersion, ...selection }) {
    const {
      error,
      stallMs = 0,
      lagMs = 0,
      breaksAfterMs = Infinity,
    } = script({ verb: 'watch', plural }) ?? {};
    if (error) throw error;
    served.push({ verb: 'watch', plural, version: cluster.history.length });
    const matches = matcher(selection);
    const changes = new Notifier();
    let isBroken = false;
    if (breaksAfterMs < Infinity) cluster.after(breaksAfterMs, () => ((isBroken = true), changes.notify()));
    cluster.listeners.add(changes.notify);
    try {
      if (stallMs > 0) await sleep(stallMs, { signal });
      for (let next = Number(resourceVersion); ; next++) {
        if (next >= cluster.history.length)
          await changes.until(() => isBroken || next < cluster.history.length, signal);
        if (isBroken) throw connectionLost();
        const { plural: kind, type, object, previous } = cluster.history[next];
        if (kind !== plural || !(matches(object) || (previous && matches(previous)))) continue;
        if (lagMs > 0) await sleep(lagMs, { signal });
        signal.throwIfAborted();
        yield { type: matches(object) ? type : 'DELETED', object };
      }
    } finally {
      cluster.listeners.delete(changes.notify);
    }
  }

  return {
    served,
    watch,
    get: ({ plural }, { name }, { signal } = {}) =>
      send({ verb: 'get', plural, name }, signal, () => read(plural, name)),
    list: ({ plural }, { signal, ...selection } = {}) =>
      send({ verb: 'list', plural, fieldSelector: selection.fieldSelector }, signal, () => ({
        items: cluster.all(plural).filter(matcher(selection)),
        resourceVersion: cluster.version,
      })),
    create: ({ plural }, object, { signal }) =>
      send({ verb: 'create', plural }, signal, () => {
        if (plural === 'pods') return cluster.admit();
        if (cluster.find(plural, object.metadata.name))
          throw new KubeError({ code: 409, reason: 'AlreadyExists' });
        return cluster.create(plural, object);
      }),
    update: ({ plural }, object, { signal }) =>
      send({ verb: 'update', plural }, signal, () =>
        cluster.merge(plural, guarded(plural, object.metadata), object),
      ),
    patch: ({ plural }, { name }, { body }, { signal, dryRun } = {}) =>
      send({ verb: 'patch', plural, name }, signal, () => {
        if (dryRun) return read(plural, name);
        return cluster.merge(plural, guarded(plural, { ...body.metadata, name }), body);
      }),
    evict: ({ name }, { signal, preconditions }) =>
      send({ verb: 'evict', plural: 'pods', name }, signal, () => cluster.evict(name, preconditions?.uid)),
    delete: ({ plural }, { name }, { signal, preconditions }) =>
      send({ verb: 'delete', plural, name }, signal, () =>
        plural === 'pods'
          ? cluster.delete(name, preconditions?.uid)
          : cluster.remove(plural, guarded(plural, { ...preconditions, name })),
      ),
  };
}
