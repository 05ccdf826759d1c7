import { connect, createClient, type KubeClient, loadKubeConfig } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import type { ClusterFlags } from './flags/flags.ts';
import { CommandError } from './outcome.ts';
import type { Screen } from './output/screen.ts';

/** What a command works with. */
export interface Session {
  client: KubeClient;
  context: { name: string; server: string; inCluster: boolean };
  signal: AbortSignal;
  /** Standard output, or standard error when that carries JSON. */
  screen: Screen;
  /** The fields of the JSON result. A command fills them in as it goes, so that an early exit still has them. */
  result: Record<string, unknown>;
}

/** Loads the kubeconfig, and names the context and server before any request. */
export async function openSession(
  flags: ClusterFlags,
  { result, screen, signal }: Omit<Session, 'client' | 'context'>,
): Promise<Session> {
  const { client, context } = await clientFor(flags);
  const server = context.server.replace(/\/\/[^/]*@/, '//');
  Object.assign(result, { context: context.name, server });
  const as = flags.as === undefined ? '' : `, as ${flags.as}`;
  screen.print([screen.paint('dim', printable(`Context ${context.name}, server ${server}${as}`))]);
  return { client, context, result, screen, signal };
}

async function clientFor(flags: ClusterFlags): Promise<Pick<Session, 'client' | 'context'>> {
  const { as: user, asGroup: groups, asUid: uid, requestTimeout } = flags;
  if (user === undefined && (groups || uid))
    throw new CommandError('usage', '--as-group and --as-uid need --as.');
  const impersonate = user === undefined ? undefined : { user, groups, uid };
  const source = { path: flags.kubeconfig, context: flags.context, impersonate };
  const options = { userAgent: 'keelson-cli', timeoutMs: requestTimeout === 0 ? Infinity : requestTimeout };
  try {
    const client = await connect({ ...source, ...options });
    return { client, context: client.context };
  } catch (error) {
    if ((error as { code?: unknown }).code !== 'ENEEDSCLIENTNODE') throw error;
    // A SOCKS proxy or an auth-provider.
    const kubeConfig = await loadKubeConfig(source);
    const server = kubeConfig.getCurrentCluster()?.server ?? '';
    const context = { name: kubeConfig.getCurrentContext(), server, inCluster: false };
    return { client: createClient(kubeConfig, options), context };
  }
}
