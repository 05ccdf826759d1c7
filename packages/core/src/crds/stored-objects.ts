import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import type { KubeClient } from '../client/kube-client.ts';
import { isExpired } from '../errors/predicates.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { storageOf } from './versions.ts';

const PAGE_SIZE = 200;
const METADATA = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

/** Reads and writes a CRD's objects in the storage version if that is served, which needs the least conversion. */
export function resourceOf(crd: V1CustomResourceDefinition): Resource {
  const { group, names, scope, versions } = crd.spec;
  const served = versions.filter((version) => version.served).map(({ name }) => name);
  const version = served.find((name) => name === storageOf(crd)) ?? served[0];
  if (!version)
    throw new Error(`CRD ${crd.metadata?.name} serves no version, so its objects cannot be read. Serve one.`);
  return {
    apiVersion: `${group}/${version}`,
    kind: names.kind,
    plural: names.plural,
    namespaced: scope === 'Namespaced',
  };
}

/** The order of a list. */
export function positionOf({ metadata }: KubeObject): string {
  return [metadata?.namespace, metadata?.name].filter(Boolean).join('/');
}

/** The metadata of every object, a page at a time. `remaining` counts the objects after the page. */
export async function* pagesOf(
  client: Pick<KubeClient, 'request'>,
  { apiVersion, plural }: Resource,
  signal: AbortSignal | undefined,
): AsyncIterable<{ items: KubeObject[]; remaining: number }> {
  let token: string | undefined;
  let last = '';
  for (;;) {
    const query = { limit: PAGE_SIZE, continue: token };
    let page: { items: KubeObject[] | null; metadata: { continue?: string; remainingItemCount?: number } };
    try {
      const path = `/apis/${apiVersion}/${plural}`;
      page = (
        await client.request({ method: 'GET', path, query, headers: { accept: METADATA }, signal })
      ).json() as typeof page;
    } catch (error) {
      // A list's snapshot lasts about five minutes. A new list skips what the old one gave.
      if (!token || !isExpired(error)) throw error;
      token = undefined;
      continue;
    }
    const items = (page.items ?? []).filter((item) => positionOf(item) > last);
    last = items.length > 0 ? positionOf(items.at(-1) as KubeObject) : last;
    if (items.length > 0) yield { items, remaining: page.metadata.remainingItemCount ?? 0 };
    token = page.metadata.continue;
    if (!token) return;
  }
}
