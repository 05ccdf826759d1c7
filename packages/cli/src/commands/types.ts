import { shortList } from '@keelson/core/toolkit';
import type { TypesFlags } from '../flags/flags.ts';

/** One TypeScript module for the CRDs in these files and folders. Other objects, as in an install bundle, are passed over. */
export async function types(paths: string[], { importFrom }: TypesFlags): Promise<string> {
  // No other command needs these two.
  const [{ typesFor }, { loadManifests }] = await Promise.all([
    import('@keelson/crd'),
    import('@keelson/apiclient'),
  ]);
  const files = paths.map((path) => (path === '-' ? '/dev/stdin' : path));
  const crds = (await loadManifests(files)).filter(({ kind }) => kind === 'CustomResourceDefinition');
  if (crds.length === 0) throw new Error(`There is no CustomResourceDefinition in ${shortList(paths)}.`);
  return typesFor(crds, { importFrom });
}
