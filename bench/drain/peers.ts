import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { createClient, type KubeClient, mapConcurrently, sleep } from '@keelson/core';
import type { TestEnv } from '@keelson/testenv';
import { ApiException, CoreV1Api, type V1Pod } from '@kubernetes/client-node';
import { elapsedMs } from '../harness/measure.ts';
import { Floor } from './floor.ts';

const STOCK_POLL_MS = 100;

/** Each contender starts without connections, so each pays for its own handshakes. */
export async function timeKeelson(
  env: TestEnv,
  work: (client: KubeClient) => Promise<unknown>,
): Promise<number> {
  const client = createClient(env.kubeConfig);
  return elapsedMs(() => work(client)).finally(() => client.close());
}

export async function timeFloor(env: TestEnv, work: (floor: Floor) => Promise<unknown>): Promise<number> {
  const floor = await Floor.connect(env.kubeConfig);
  return elapsedMs(() => work(floor)).finally(() => floor.close());
}

export function timeKubectl(env: TestEnv, node: string): Promise<number> {
  const { kubectl } = env.binaries;
  if (!kubectl) throw new Error('This benchmark needs kubectl beside the other control plane binaries.');
  const args = ['--kubeconfig', env.kubeconfigPath, '--cache-dir', env.folder, 'drain', node];
  return elapsedMs(() => promisify(execFile)(kubectl, args));
}

/** The loop that people write on client-node: 20 evictions in flight, and polling every 100 ms. */
export function timeStock(env: TestEnv, node: string): Promise<number> {
  const api = env.kubeConfig.makeApiClient(CoreV1Api);
  const list = async (): Promise<V1Pod[]> =>
    (await api.listPodForAllNamespaces({ fieldSelector: `spec.nodeName=${node}` })).items;
  const evict = async (pod: V1Pod): Promise<void> => {
    const { namespace = '', name = '' } = pod.metadata ?? {};
    try {
      await api.createNamespacedPodEviction({ namespace, name, body: { metadata: { namespace, name } } });
    } catch (error) {
      if (!(error instanceof ApiException && error.code === 429)) throw error;
      await sleep(STOCK_POLL_MS);
      return evict(pod);
    }
  };
  return elapsedMs(async () => {
    await api.patchNode({ name: node, body: [{ op: 'add', path: '/spec/unschedulable', value: true }] });
    await mapConcurrently(await list(), evict, { concurrency: 20 });
    while ((await list()).length > 0) await sleep(STOCK_POLL_MS);
  });
}
