import type { V1Node, V1Pod } from '@kubernetes/client-node';
import {
  formatKey,
  keyOf,
  type KubeClient,
  type KubeObject,
  type ListWatchEvent,
  Nodes,
  parseSelector,
  type PodDisruptionBudgets,
  type Pods,
  type Resource,
  type Selection,
  VolumeAttachments,
} from '@keelson/core';
import { createScope, LiveSet, onAbort, type Scope } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';

export interface WatchSelection extends Pick<Selection, 'namespace' | 'labelSelector'> {
  name?: string | undefined;
  /** For pods and VolumeAttachments. */
  nodeName?: string | undefined;
}

/** The objects of a selection, by `namespace/name`. */
export type View<T extends KubeObject> = Pick<LiveSet<T>, 'objects' | 'isCurrent' | 'failure'>;

/** Called after each event, and with none when the watch has failed permanently. */
type Listener<T> = (event?: ListWatchEvent<T>) => void;

export interface WatchesOptions {
  /** Ends every watch. */
  signal: AbortSignal;
  /** For many drains at once: one watch serves all nodes, and even a pod's first eviction waits for its budget. */
  fleet?: boolean | undefined;
}

interface Feed<T extends KubeObject> {
  set: LiveSet<T>;
  scope: Scope;
  listeners: Set<Listener<T>>;
}

/** The watches of one drain, or of all the drains of a fleet. Equal selections share one watch. */
export class Watches {
  readonly isFleet: boolean;
  readonly signal: AbortSignal;
  /** The nodes whose drains are running. */
  readonly draining: Set<string> = new Set();
  readonly #client: Pick<KubeClient, 'list' | 'watch'>;
  readonly #clusterWide: Set<object>;
  readonly #feeds = new Map<string, unknown>();

  constructor(client: Pick<KubeClient, 'list' | 'watch'>, { signal, fleet = false }: WatchesOptions) {
    this.isFleet = fleet;
    this.#client = client;
    this.signal = signal;
    // The server cannot select VolumeAttachments by node.
    this.#clusterWide = new Set([VolumeAttachments, ...(fleet ? [Nodes] : [])]);
  }

  /** Whether `follow` serves this kind from one watch of the whole cluster, which may be behind a live read. */
  isClusterWide(resource: object): boolean {
    return this.#clusterWide.has(resource);
  }

  /**
   * From now on one watch serves all pods, or all budgets, if they can be listed across namespaces. It holds every
   * such object of the cluster. Call it before the first drain starts.
   */
  async share(resource: typeof Pods | typeof PodDisruptionBudgets, signal: AbortSignal): Promise<void> {
    const scope = createScope({ signal });
    try {
      const isListed = await new Promise<boolean>((resolve) => {
        onAbort(scope.signal, () => resolve(false));
        this.#subscribe<KubeObject>(resource, {}, scope.signal, (event) => {
          if (!event || !('object' in event)) resolve(event?.type === 'synced');
        });
      });
      if (isListed) this.#clusterWide.add(resource);
    } finally {
      scope.close();
    }
  }

  /**
   * Keeps a selection up to date until the signal aborts. The watch may be running already, in which case the view
   * starts full and those objects raise no events. Nodes have only their name, UID and resourceVersion.
   */
  follow<T extends KubeObject>(
    resource: Resource<T>,
    selection: WatchSelection,
    signal: AbortSignal,
    onChange: Listener<T>,
  ): View<T> {
    if (!this.isClusterWide(resource)) return this.#subscribe(resource, selection, signal, onChange);
    const matches = matcherFor(selection);
    const objects = new Map<string, T>();
    const set = this.#subscribe(resource, {}, signal, (event) => {
      if (!event || !('object' in event)) return onChange(event);
      const key = formatKey(keyOf(event.object));
      if (event.type !== 'deleted' && matches(event.object)) objects.set(key, event.object);
      else if (!objects.delete(key)) return;
      onChange(event);
    });
    for (const [key, object] of set.objects) if (matches(object)) objects.set(key, object);
    return {
      objects,
      get isCurrent() {
        return set.isCurrent;
      },
      get failure() {
        return set.failure;
      },
    };
  }

  #subscribe<T extends KubeObject>(
    resource: Resource<T>,
    selection: WatchSelection,
    signal: AbortSignal,
    listener: Listener<T>,
  ): LiveSet<T> {
    signal.throwIfAborted();
    const { namespace, name, nodeName, labelSelector } = selection;
    const key = JSON.stringify([
      resource.apiVersion,
      resource.plural,
      namespace,
      name,
      nodeName,
      labelSelector,
    ]);
    const feed = getOrCreate(this.#feeds, key, () => this.#open(resource, selection, key)) as Feed<T>;
    const subscription: Listener<T> = (event) => listener(event);
    feed.listeners.add(subscription);
    onAbort(signal, () => {
      feed.listeners.delete(subscription);
      // Listing the whole cluster again for the next node would cost more than keeping the watch.
      if (feed.listeners.size > 0 || this.isClusterWide(resource)) return;
      if (this.#feeds.get(key) === feed) this.#feeds.delete(key);
      feed.scope.close();
    });
    return feed.set;
  }

  #open<T extends KubeObject>(
    resource: Resource<T>,
    { name, nodeName, ...selection }: WatchSelection,
    key: string,
  ): Feed<T> {
    const scope = createScope({ signal: this.signal });
    const listeners = new Set<Listener<T>>();
    const fields = { ...(name && { 'metadata.name': name }), ...(nodeName && { 'spec.nodeName': nodeName }) };
    const set = new LiveSet(this.#client, resource, {
      ...selection,
      ...((name || nodeName) && { fieldSelector: fields }),
      ...(resource.kind === Nodes.kind && { transform: (node: T) => versionOnly(node) as T }),
      signal: scope.signal,
      onChange: (event) => {
        if (!event) this.#feeds.delete(key);
        for (const listener of listeners) listener(event);
      },
    });
    return { set, scope, listeners };
  }
}

function matcherFor({
  namespace,
  name,
  nodeName,
  labelSelector,
}: WatchSelection): (object: KubeObject) => boolean {
  const selector = labelSelector === undefined ? undefined : parseSelector(labelSelector);
  return (object) =>
    (!namespace || object.metadata?.namespace === namespace) &&
    (!name || object.metadata?.name === name) &&
    (!nodeName || (object as V1Pod).spec?.nodeName === nodeName) &&
    (!selector || selector.matches(object.metadata?.labels));
}

function versionOnly({ metadata }: KubeObject): V1Node {
  const { name = '', uid = '', resourceVersion = '' } = metadata ?? {};
  return { metadata: { name, uid, resourceVersion } };
}
