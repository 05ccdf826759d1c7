import type { V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import { keyOf, type ObjectKey, parseSelector, type Selector } from '@keelson/core';
import { isSuspect } from './out-of-memory.ts';

interface Entry {
  selector: Selector;
  pods: Set<V1Pod>;
}

// One pod is enough to set the override, so an Hvpa that cannot be reconciled need not keep them all.
const MAX_PODS = 256;

/** The selector cache: each Hvpa's pod selector, and its pods that may have run out of memory and are not yet checked. */
export class Suspects {
  readonly #namespaces = new Map<string, Map<string, Entry>>();

  /** Sets an Hvpa's pod selector. If it changed, the pods from `findEarlier` are queued. */
  track(key: ObjectKey, podSelector: V1LabelSelector, findEarlier: () => V1Pod[]): void {
    const { namespace = '', name } = key;
    const selector = parseSelector(podSelector);
    if (this.selectorOf(key) === selector.toString()) return;
    const entries = this.#namespaces.get(namespace) ?? new Map<string, Entry>();
    this.#namespaces.set(namespace, entries.set(name, { selector, pods: new Set() }));
    for (const pod of findEarlier()) {
      if (selector.matches(pod.metadata?.labels) && this.#firstToSelect(pod)?.name === name)
        this.#keep(key, pod);
    }
  }

  forget({ namespace = '', name }: ObjectKey): void {
    const entries = this.#namespaces.get(namespace);
    entries?.delete(name);
    if (entries?.size === 0) this.#namespaces.delete(namespace);
  }

  selectorOf(key: ObjectKey): string | undefined {
    return this.#entryOf(key)?.selector.toString();
  }

  /** Keeps a pod that was OOM-killed or evicted for the first Hvpa that selects it, and returns that Hvpa's key. */
  report(pod: V1Pod): ObjectKey[] {
    const key = isSuspect(pod) ? this.#firstToSelect(pod) : undefined;
    if (key) this.#keep(key, pod);
    return key ? [key] : [];
  }

  podsOf(key: ObjectKey): V1Pod[] {
    return [...(this.#entryOf(key)?.pods ?? [])];
  }

  dismiss(key: ObjectKey, pods: readonly V1Pod[]): void {
    for (const pod of pods) this.#entryOf(key)?.pods.delete(pod);
  }

  #keep(key: ObjectKey, pod: V1Pod): void {
    const pods = this.#entryOf(key)?.pods.add(pod);
    if (pods && pods.size > MAX_PODS) this.dismiss(key, [...pods].slice(0, 1));
  }

  #firstToSelect(pod: V1Pod): ObjectKey | undefined {
    const { namespace = '' } = keyOf(pod);
    for (const [name, { selector }] of this.#namespaces.get(namespace) ?? []) {
      if (selector.matches(pod.metadata?.labels)) return { namespace, name };
    }
    return undefined;
  }

  #entryOf({ namespace = '', name }: ObjectKey): Entry | undefined {
    return this.#namespaces.get(namespace)?.get(name);
  }
}
