import { readCrds } from '../crd-files.ts';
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
    const [{ typesFor }, crds] = await Promise.all([import('@keelson/crd'), readCrds(paths)]);
    stdout.write(typesFor(crds, { importFrom }));
    return { reason: 'done' };
  },
};
