import type { V1LabelSelector, V1Node, V1Pod } from '@kubernetes/client-node';
import {
  formatKey,
  type GetOptions,
  groupOf,
  isForbidden,
  isNotFound,
  keyOf,
  type KubeObject,
  type ListOptions,
  type ListResult,
  type ObjectKey,
  Pods,
  type Reader,
  type Resource,
} from '@keelson/core';
import { forEachInSlices, isRecord } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';
import { groupBy } from '../facts/group-by.ts';
import { cordonOwners } from '../facts/nodes.ts';
import { type Labelled, PodIndex, queryPods } from './cluster/pod-query.ts';
import { trimPod } from './trim-pod.ts';

/**
 * Lists each kind once for the whole cluster, and answers later reads from those lists, so that the requests of a
 * plan do not multiply by its nodes. A kind that it may not list cluster-wide is read request by request.
 */
export class ClusterReader {
  /** The resources that could not be listed although something depends on them, as RBAC names them, with the server's errors. */
  readonly missingRights: Map<string, Error | undefined> = new Map();
  readonly #client: Reader;
  readonly #isOut: (nodeName: string | undefined) => boolean;
  readonly #signal: AbortSignal;
  readonly #refusals = new Map<string, Error>();
  readonly #lists = new Map<string, Promise<Listing | undefined>>();

  /** Only the pods of the nodes that are out are kept whole. */
  constructor(client: Reader, isOut: (nodeName: string | undefined) => boolean, signal: AbortSignal) {
    this.#client = client;
    this.#isOut = isOut;
    this.#signal = signal;
  }

  /** Every object of a kind, or `undefined` without permission to list them. */
  async all<T extends KubeObject>(resource: Resource<T>): Promise<T[] | undefined> {
    const listing = await this.#listing(resource);
    if (!listing) this.missingRights.set(rbacName(resource), this.#refusals.get(rbacName(resource)));
    return listing?.items as T[] | undefined;
  }

  readonly reader: Reader = {
    get: (async (resource: Resource, key: ObjectKey, options?: GetOptions) =>
      (!options?.subresource && (await this.#listing(resource))?.get(key)) ||
      this.#client.get(resource, key, options)) as Reader['get'],

    list: async <T extends KubeObject>(
      resource: Resource<T>,
      options: ListOptions = {},
    ): Promise<ListResult<T>> => {
      const items = (await (await this.#listing(resource))?.select(options)) as T[] | undefined;
      if (items) return { items, resourceVersion: '' };
      return this.#client.list(resource, options).catch((error: unknown) => {
        // Without its pods, there is nothing to say about a node.
        if (!isForbidden(error) || resource.kind === 'Pod') throw error;
        this.missingRights.set(rbacName(resource), error as Error);
        return { items: [], resourceVersion: '' };
      });
    },
  };

  #listing(resource: Resource): Promise<Listing | undefined> {
    return getOrCreate(this.#lists, rbacName(resource), async () => {
      const trim = (pod: V1Pod): V1Pod => (this.#isOut(pod.spec?.nodeName) ? pod : trimPod(pod));
      // Our own client applies `mapItem` page by page. Any other reader ignores it, which costs only memory.
      const options = { signal: this.#signal, mapItem: resource === Pods ? trim : dropManagedFields };
      try {
        return new Listing((await this.#client.list(resource, options)).items);
      } catch (error) {
        // A server that does not serve the kind has none of it.
        if (isNotFound(error)) return new Listing([]);
        if (!isForbidden(error)) throw error;
        this.#refusals.set(rbacName(resource), error as Error);
        return undefined;
      }
    });
  }
}

type Indexed = Labelled & { object: KubeObject };

/** One list, with the indexes that reads have needed. */
class Listing {
  readonly items: KubeObject[];
  #byKey: Map<string, KubeObject> | undefined;
  #byNamespace: Map<string | undefined, KubeObject[]> | undefined;
  #byNode: Map<string | undefined, V1Pod[]> | undefined;
  #byLabel: Promise<PodIndex<Indexed>> | undefined;

  constructor(items: KubeObject[]) {
    this.items = items;
  }

  get(key: ObjectKey): KubeObject | undefined {
    this.#byKey ??= new Map(this.items.map((object) => [formatKey(keyOf(object)), object]));
    return this.#byKey.get(formatKey(key));
  }

  /** `undefined` for a selection that only the server can evaluate. */
  async select({ namespace, labelSelector, fieldSelector }: ListOptions): Promise<KubeObject[] | undefined> {
    if (fieldSelector !== undefined) {
      const isByNode = isRecord(fieldSelector) && String(Object.keys(fieldSelector)) === 'spec.nodeName';
      if (!isByNode || namespace !== undefined || labelSelector !== undefined) return undefined;
      this.#byNode ??= groupBy(this.items as V1Pod[], ({ spec }) => spec?.nodeName);
      return this.#byNode.get(fieldSelector['spec.nodeName']) ?? [];
    }
    if (labelSelector === undefined) {
      this.#byNamespace ??= groupBy(this.items, ({ metadata }) => metadata?.namespace);
      return namespace === undefined ? this.items : (this.#byNamespace.get(namespace) ?? []);
    }
    if (namespace === undefined || !isRecord(labelSelector) || 'matches' in labelSelector) return undefined;
    const query = queryPods([namespace], labelSelector as V1LabelSelector);
    return (await (this.#byLabel ??= this.#indexLabels())).find(query).map(({ object }) => object);
  }

  async #indexLabels(): Promise<PodIndex<Indexed>> {
    const index = new PodIndex<Indexed>();
    await forEachInSlices(this.items, (object) =>
      index.add({
        object,
        namespace: object.metadata?.namespace ?? '',
        labels: object.metadata?.labels ?? {},
      }),
    );
    return index;
  }
}

export function rbacName({ plural, apiVersion }: Resource): string {
  return groupOf(apiVersion) ? `${plural}.${groupOf(apiVersion)}` : plural;
}

/** Only those that say who cordoned a node are kept. */
function dropManagedFields(object: KubeObject): KubeObject {
  const { managedFields: _managedFields, ...metadata } = object.metadata ?? {};
  const managedFields = cordonOwners(object as V1Node);
  return { ...object, metadata: { ...metadata, ...(managedFields.length > 0 && { managedFields }) } };
}
