import { applyManifests, loadManifests, type Manifest, type ManifestSource } from '@keelson/apiclient';
import { type Abortable, CustomResourceDefinitions, type KubeClient, type KubeObject } from '@keelson/core';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';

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
  return (await applyAsAdmin(client, await loadCrds(sources), options)) as V1CustomResourceDefinition[];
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

/** A test's cluster is its own, and is thrown away, so this takes over any field and installs any CRD. */
export async function applyAsAdmin(
  client: KubeClient,
  sources: ManifestSource | readonly ManifestSource[],
  { namespace = 'default', signal }: ApplyOptions,
): Promise<KubeObject[]> {
  const options = {
    fieldManager: 'testenv',
    force: true,
    allowDataLoss: true,
    namespace,
    signal,
    timeoutMs: 120_000,
  };
  return (await applyManifests(client, sources, options)).map(({ object }) => object);
}
