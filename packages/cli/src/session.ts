import { createClient, type KubeClient, loadKubeConfig } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import type { ClusterFlags } from './flags/flags.ts';
import type { Screen } from './output/screen.ts';

/** What a command works with. */
export interface Session {
  client: KubeClient;
  context: string;
  signal: AbortSignal;
  /** Standard output, or standard error when that carries JSON. */
  screen: Screen;
  /** The fields of the JSON result. A command fills them in as it goes, so that an early exit still has them. */
  result: Record<string, unknown>;
}

/** Loads the kubeconfig, and names the context and server before any request. */
export async function connect(
  { kubeconfig, context: wanted }: ClusterFlags,
  parts: Omit<Session, 'client' | 'context'>,
): Promise<Session> {
  const kubeConfig = await loadKubeConfig({ path: kubeconfig, context: wanted });
  const context = kubeConfig.getCurrentContext();
  const server = (kubeConfig.getCurrentCluster()?.server ?? '').replace(/\/\/[^/]*@/, '//');
  Object.assign(parts.result, { context, server });
  parts.screen.print([parts.screen.paint('dim', printable(`Context ${context}, server ${server}`))]);
  return { ...parts, context, client: createClient(kubeConfig, { userAgent: 'keelson-cli' }) };
}
