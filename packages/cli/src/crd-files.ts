import { shortList } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';

/** The CRDs in these files and folders. Other objects, as in an install bundle, are passed over. */
export async function readCrds(paths: string[]): Promise<V1CustomResourceDefinition[]> {
  // The node commands start faster without it.
  const { loadManifests } = await import('@keelson/apiclient');
  const files = paths.map((path) => (path === '-' ? '/dev/stdin' : path));
  const crds = (await loadManifests(files)).filter(({ kind }) => kind === 'CustomResourceDefinition');
  if (crds.length === 0) throw new Error(`There is no CustomResourceDefinition in ${shortList(paths)}.`);
  return crds as unknown as V1CustomResourceDefinition[];
}
