import { CustomResourceDefinitions, getIfExists } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { readCrds } from '../crd-files.ts';
import { CLUSTER, type ClusterFlags, flag } from '../flags/flags.ts';
import { notEmpty } from '../flags/values.ts';
import { CommandError, type Outcome } from '../outcome.ts';
import { openSession } from '../session.ts';
import type { Command, Io } from './command.ts';

interface Flags extends ClusterFlags {
  from?: string;
  allowBreaking?: boolean;
}

type FindCrd = (name: string) => Promise<V1CustomResourceDefinition | undefined>;

export const checkUpgrade: Command<Flags> = {
  summary: 'Say what new CRDs would lose or break',
  operands: '<FILE...>',
  groups: {
    'Options:': [
      flag('--from <FILE>', "The released CRDs, as a file or folder. Default: the cluster's", notEmpty),
      flag('--allow-breaking', 'Fail only for changes that lose stored data'),
    ],
    'Cluster:': CLUSTER,
  },
  check(_paths, { from, kubeconfig, context }) {
    if (from !== undefined && (kubeconfig ?? context) !== undefined)
      throw new CommandError('usage', 'Compare with --from or with a cluster, but not both.');
  },
  run: compare,
};

async function compare(io: Io, paths: string[], flags: Flags): Promise<Outcome> {
  const [library, crds] = await Promise.all([import('@keelson/crd'), readCrds(paths)]);
  const findOld = await openOld(io, flags);
  const checked = [];
  for (const next of crds) {
    const name = next.metadata?.name;
    if (!name) throw new Error('A CustomResourceDefinition has no metadata.name.');
    const old = await findOld(name);
    const problems = library.checkUpgrade(old, next);
    checked.push({ name, isNew: !old, problems });
    const verdict = problems.length > 0 ? '' : old ? ' compatible' : ' new, so there is nothing to compare';
    io.screen.print([
      printable(`${name}:${verdict}`),
      ...problems.map(
        ({ losesData, message }) => `  ${losesData ? 'loses data' : 'breaks clients'}: ${message}`,
      ),
    ]);
  }
  io.result['crds'] = checked;
  const failing = checked
    .flatMap(({ problems }) => problems)
    .filter(({ losesData }) => losesData || !flags.allowBreaking);
  if (failing.length === 0) return { reason: 'done' };
  const message = failing.some(({ losesData }) => losesData)
    ? 'The upgrade would lose stored data.'
    : 'The upgrade could break clients. To accept that, pass --allow-breaking.';
  return { reason: 'blocked', message };
}

async function openOld(io: Io, flags: Flags): Promise<FindCrd> {
  if (flags.from === undefined) {
    const { client, signal } = await openSession(flags, io);
    return (name) => getIfExists(client, CustomResourceDefinitions, { name }, { signal });
  }
  const released = new Map((await readCrds([flags.from])).map((crd) => [crd.metadata?.name, crd]));
  return (name) => Promise.resolve(released.get(name));
}
