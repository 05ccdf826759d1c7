import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createClient, type KubeClient } from '@keelson/core';
import { KubeConfig } from '@kubernetes/client-node';

/**
 * - `ordinary`: the pods ask for three quarters of the CPU, in 40 namespaces.
 * - `full`: they ask for all of it, and ten have a lower priority.
 * - `namespaces`: a third of the workloads have anti-affinity across all namespaces, of which there are two for each node.
 * - `budgets`: every workload has a budget, and all are in one namespace.
 */
export type Shape = 'ordinary' | 'full' | 'namespaces' | 'budgets';

export interface StandIn {
  server: string;
  client: KubeClient;
  /** A tenth of the nodes. */
  names: string[];
}

/** Runs `work` against a stand-in for a cluster, in a process of its own. */
export async function withCluster<T>(
  shape: Shape,
  nodeCount: number,
  work: (standIn: StandIn) => Promise<T>,
): Promise<T> {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'stand-in.ts'), shape, `${nodeCount}`], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const server = String((await once(child.stdout, 'data'))[0]).trim();
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser({ name: 'stand-in', server, skipTLSVerify: true }, { name: 'bench' });
  const client = createClient(kubeConfig);
  const names = Array.from({ length: nodeCount / 10 }, (_, index) => `node-${index * 10}`);
  return work({ server, client, names }).finally(() => {
    client.close();
    child.stdin.end();
  });
}
