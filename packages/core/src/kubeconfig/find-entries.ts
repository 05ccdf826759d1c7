import { delimiter, join, resolve } from 'node:path';
import { printable } from '../errors/text.ts';
import { fs } from '../built-in-modules.ts';
import type { Entries } from './entries.ts';
import { readKubeconfigFile } from './read-file.ts';
import { fileError } from './section.ts';

/** Where to look, apart from an explicit path. */
export interface Surroundings {
  environment: NodeJS.ProcessEnv;
  homeFolder: () => string;
  serviceAccountFolder: string;
}

/** Finds and merges kubeconfig files in kubectl's order. */
export async function findEntries(
  { path, context }: { path?: string | undefined; context?: string | undefined },
  surroundings: Surroundings,
): Promise<Entries> {
  const listed = (surroundings.environment['KUBECONFIG'] ?? '').split(delimiter).filter(Boolean);
  const files = path
    ? [path]
    : listed.length > 0
      ? listed
      : [join(surroundings.homeFolder(), '.kube/config')];
  const found: Entries[] = [];
  for (const file of new Set(files.map((name) => resolve(name)))) {
    const entries = await readKubeconfigFile(file);
    if (entries) found.push(entries);
    else if (path) throw fileError(path, 'ENOENT, it does not exist. Check the path');
  }
  const merged: Entries = {
    clusters: firstOfEachName(found.flatMap(({ clusters }) => clusters)),
    users: firstOfEachName(found.flatMap(({ users }) => users)),
    contexts: firstOfEachName(found.flatMap(({ contexts }) => contexts)),
    currentContext: context || (found.find(({ currentContext }) => currentContext)?.currentContext ?? ''),
  };
  // A caller who names a file or a context never means the cluster that the process happens to run in.
  const ofPod = path || merged.currentContext ? undefined : entriesOfPod(surroundings);
  if (ofPod || found.length > 0) return ofPod ?? merged;
  throw new Error(printable(`Found no kubeconfig at ${files.join(', ')}. Set KUBECONFIG, or pass a path.`));
}

function firstOfEachName<T extends { name: string }>(entries: T[]): T[] {
  const byName = new Map<string, T>();
  for (const entry of entries) if (!byName.has(entry.name)) byName.set(entry.name, entry);
  return [...byName.values()];
}

function entriesOfPod({ environment, serviceAccountFolder }: Surroundings): Entries | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = environment;
  const { existsSync, readFileSync } = fs();
  const fileOf = (name: string): string => join(serviceAccountFolder, name);
  if (!host || !port || !existsSync(fileOf('token'))) return undefined;
  const namespace =
    POD_NAMESPACE || (existsSync(fileOf('namespace')) && readFileSync(fileOf('namespace'), 'utf8').trim());
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const name = 'in-cluster';
  return {
    clusters: [
      {
        name,
        server,
        skipTLSVerify: false,
        ...(existsSync(fileOf('ca.crt')) && { caFile: fileOf('ca.crt') }),
      },
    ],
    users: [{ name, tokenFile: fileOf('token') }],
    contexts: [{ name, cluster: name, user: name, namespace: namespace || 'default' }],
    currentContext: name,
    inCluster: true,
  };
}
