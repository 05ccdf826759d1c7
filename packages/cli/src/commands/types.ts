import { shortList } from '@keelson/core/toolkit';
import { flag } from '../flags/flags.ts';
import { notEmpty } from '../flags/values.ts';
import type { Command } from './command.ts';

export const types: Command<{ importFrom?: string }> = {
  summary: 'Print TypeScript for the CRDs in files or folders',
  operands: '<FILE...>',
  groups: {
    'Options:': [
      flag('--import-from <MODULE>', 'Default @keelson/core. A git install needs keelson/core', notEmpty),
    ],
  },
  async run({ stdout }, paths, { importFrom }) {
    stdout.write(await moduleFor(paths, importFrom));
    return { reason: 'done' };
  },
};

/** One TypeScript module for the CRDs in these files and folders. Other objects, as in an install bundle, are passed over. */
async function moduleFor(paths: string[], importFrom: string | undefined): Promise<string> {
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
