import { KubeError, parseSelector } from '@keelson/core';

export const notFound = (kind, name) =>
  new KubeError({ code: 404, message: `${kind} "${name}" not found`, details: { kind, name } });
export const conflict = (kind, message) => new KubeError({ code: 409, message, details: { kind } });

/** Versioned objects, by plural, with the history that watches replay. Stored objects are never changed in place. */
export class Store {
  history = [];
  listeners = new Set<() => void>();
  #objects = new Map();

  get version() {
    return String(this.history.length);
  }

  all(plural) {
    return [...this.#of(plural).values()];
  }

  find(plural, name) {
    return this.#of(plural).get(name);
  }

  create(plural, { metadata, ...rest }) {
    const identity = {
      uid: `uid-${this.history.length}`,
      creationTimestamp: new Date(Math.floor(Date.now() / 1000) * 1000),
    };
    return this.#write(plural, 'ADDED', { ...rest, metadata: { ...identity, ...metadata } });
  }

  /** Applies a merge patch. One that changes nothing makes no new version. */
  merge(plural, name, patch) {
    const old = this.find(plural, name);
    const merged = old && mergePatch(old, patch);
    return merged === old ? old : this.#write(plural, 'MODIFIED', merged);
  }

  remove(plural, name) {
    const old = this.find(plural, name);
    if (old) this.#write(plural, 'DELETED', old);
  }

  #write(plural, type, given) {
    const object = {
      ...given,
      metadata: { ...given.metadata, resourceVersion: String(this.history.length + 1) },
    };
    const { name } = object.metadata;
    this.history.push({ plural, type, object, previous: this.find(plural, name) });
    if (type === 'DELETED') this.#of(plural).delete(name);
    else this.#of(plural).set(name, object);
    for (const listener of this.listeners) listener();
    return object;
  }

  #of(plural) {
    if (!this.#objects.has(plural)) this.#objects.set(plural, new Map());
    return this.#objects.get(plural);
  }
}

export function matcher({ labelSelector, fieldSelector = {} }) {
  const selector = labelSelector && parseSelector(labelSelector);
  const { 'metadata.name': name, 'spec.nodeName': nodeName } = fieldSelector as Record<string, string>;
  return (object) =>
    (!name || object.metadata.name === name) &&
    (!nodeName || object.spec.nodeName === nodeName) &&
    (!selector || selector.matches(object.metadata.labels));
}

/** Returns `target` itself if nothing changes. */
function mergePatch(target, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch) || patch instanceof Date) return patch;
  let result = target ?? {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === undefined) continue;
    const next = value === null ? undefined : mergePatch(result[key], value);
    if (next === result[key]) continue;
    const { [key]: _old, ...others } = result;
    result = next === undefined ? others : { ...result, [key]: next };
  }
  return result;
}
