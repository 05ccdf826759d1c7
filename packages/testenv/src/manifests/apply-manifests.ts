import {
  type Abortable,
  CustomResourceDefinitions,
  findCondition,
  keyOf,
  type KubeClient,
  type KubeObject,
} from '@keelson/core';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { waitUntil } from '../wait-until.ts';
import { loadManifests, type ManifestSource } from './load-manifests.ts';
import type { Manifest } from './parse-manifests.ts';

export interface ApplyOptions extends Abortable {
  /** For namespaced objects without a namespace. Default `default`. */
  namespace?: string | undefined;
}

const isCrd = ({ kind }: Manifest): boolean => kind === CustomResourceDefinitions.kind;

export async function installCrds(
  client: KubeClient,
  sources: ManifestSource | readonly ManifestSource[],
  options: Abortable,
): Promise<V1CustomResourceDefinition[]> {
  return applyCrds(client, await loadCrds(sources), options);
}

export async function loadCrds(sources: ManifestSource | readonly ManifestSource[]): Promise<Manifest[]> {
  const { apiVersion, kind } = CustomResourceDefinitions;
  const crds: Manifest[] = [];
  for (const source of [sources].flat()) {
    const isPath = typeof source === 'string' || source instanceof URL;
    // client-node's type makes these two optional.
    const found = (await loadManifests(isPath ? source : { apiVersion, kind, ...source })).filter(isCrd);
    if (found.length === 0) {
      throw new TypeError(`${isPath ? String(source) : 'An object that was passed in'} contains no ${kind}.`);
    }
    crds.push(...found);
  }
  return crds;
}

/** Namespaces and CRDs go first, since the rest may need them. */
export async function applyManifests(
  client: KubeClient,
  sources: ManifestSource | readonly ManifestSource[],
  options: ApplyOptions,
): Promise<KubeObject[]> {
  const manifests = await loadManifests(sources);
  const namespaces = manifests.filter(({ kind }) => kind === 'Namespace');
  const others = manifests.filter((manifest) => manifest.kind !== 'Namespace' && !isCrd(manifest));
  const applied: KubeObject[] = await applyCrds(client, manifests.filter(isCrd), options);
  for (const manifest of [...namespaces, ...others]) applied.push(await applyOne(client, manifest, options));
  return applied;
}

async function applyCrds(
  client: KubeClient,
  manifests: readonly Manifest[],
  options: Abortable,
): Promise<V1CustomResourceDefinition[]> {
  for (const manifest of manifests) await applyOne(client, manifest, options);
  const served = [];
  for (const manifest of manifests) served.push(await waitUntilServed(client, keyOf(manifest).name, options));
  return served;
}

async function applyOne(
  client: KubeClient,
  manifest: Manifest,
  { namespace: fallback = 'default', signal }: ApplyOptions,
): Promise<KubeObject> {
  const resource = await client.resourceFor(manifest, { signal });
  // A file that was saved from a cluster carries that cluster's identity for the object.
  const { uid: _uid, resourceVersion: _version, namespace, ...metadata } = manifest.metadata ?? {};
  const key = {
    name: metadata.name ?? '',
    namespace: resource.namespaced ? namespace || fallback : undefined,
  };
  const body = { ...manifest, metadata, status: undefined };
  return client.patch(
    resource,
    key,
    { type: 'apply', body },
    { fieldManager: 'testenv', force: true, signal },
  );
}

async function waitUntilServed(
  client: KubeClient,
  name: string,
  options: Abortable,
): Promise<V1CustomResourceDefinition> {
  let crd!: V1CustomResourceDefinition;
  await waitUntil(`the CRD ${name} to be served`, options, async (signal) => {
    crd = await client.get(CustomResourceDefinitions, { name }, { signal });
    const naming = findCondition(crd, 'NamesAccepted');
    if (naming?.status === 'False')
      throw new Error(`The server rejected the names of ${name}: ${naming.message}`);
    if (findCondition(crd, 'Established')?.status !== 'True') return false;
    const { group, names, versions } = crd.spec;
    for (const version of versions.filter(({ served }) => served)) {
      const reply = await client.request({ method: 'GET', path: `/apis/${group}/${version.name}`, signal });
      const { resources } = reply.json() as { resources: { name: string }[] };
      if (!resources.some((resource) => resource.name === names.plural)) return false;
    }
    return true;
  });
  return crd;
}
