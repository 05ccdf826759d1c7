// A loopback stand-in for an API server with many pods. It can update every pod, expire its watches and hold a Lease.
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { V1Pod } from '@kubernetes/client-node';
import { realisticPod } from '../support/realistic-pods.ts';

const PAGE_SIZE = 500;
const EXPIRED = JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } });

export interface PodServer {
  /** The address of a cluster with this many pods. Its pages are written to disk first. */
  cluster(count: number, replicas: number): Promise<string>;
  stop(): Promise<void>;
}

/** Every node has 30 pods from 15,000 pods up, so that a query returns as much in a large cluster as in a small one. */
function podAt(index: number, replicas: number): V1Pod {
  const pod = realisticPod(index, replicas);
  return {
    ...pod,
    // Among this many pods, two random suffixes would be the same.
    metadata: {
      ...pod.metadata,
      name: `${pod.metadata?.generateName}${index.toString(16).padStart(5, '0')}`,
    },
    spec: { ...pod.spec!, nodeName: `pool-${Math.floor(index / 15_000)}-${pod.spec?.nodeName}` },
  };
}

/** The pod after its app container has restarted. */
function restarted(pod: V1Pod, index: number): V1Pod {
  const time = new Date(1.8e12 + index * 1000);
  const [app, ...others] = pod.status?.containerStatuses ?? [];
  const containerID = `containerd://${String(index).padStart(64, 'f')}`;
  const status = {
    ...pod.status,
    conditions: (pod.status?.conditions ?? []).map((condition) =>
      condition.type.endsWith('Ready') ? { ...condition, lastTransitionTime: time } : condition,
    ),
    containerStatuses: [
      { ...app!, restartCount: 1, containerID, state: { running: { startedAt: time } } },
      ...others,
    ],
  };
  const metadata = { ...pod.metadata, resourceVersion: String(3_000_000 + index) };
  return { apiVersion: 'v1', kind: 'Pod', ...pod, metadata, status };
}

export async function startPodServer(): Promise<PodServer> {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-bench-'));
  const written = new Set<string>();
  const pageFile = (replicas: number, from: number): string => join(folder, `${replicas}-${from}.json`);
  let watch: ServerResponse | undefined;
  let onWatch = (): void => {};

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { pathname, searchParams: query } = new URL(request.url ?? '/', 'http://localhost');
    const [count = 0, replicas = 0] = pathname.split('/').slice(1, 3).map(Number);
    response.setHeader('content-type', 'application/json');
    if (pathname.includes('/leases')) {
      if (request.method === 'GET')
        return response.writeHead(404).end('{"kind":"Status","reason":"NotFound"}');
      const lease = JSON.parse(await text(request)) as { metadata: object };
      return response.end(
        JSON.stringify({ ...lease, metadata: { ...lease.metadata, resourceVersion: '1' } }),
      );
    }
    if (query.has('watch')) {
      watch = response;
      response.on('close', () => watch === response && (watch = undefined)).flushHeaders();
      return onWatch();
    }
    if (request.method === 'POST') {
      if (!watch) await new Promise<void>((resolve) => (onWatch = resolve));
      const stream = watch!;
      if (pathname.endsWith('/expire')) stream.end(`${EXPIRED}\n`);
      for (let index = 0; pathname.endsWith('/update') && index < count; index++) {
        const event = { type: 'MODIFIED', object: restarted(podAt(index, replicas), index) };
        if (!stream.write(`${JSON.stringify(event)}\n`)) await once(stream, 'drain');
      }
      return response.end('{}');
    }
    const from = Number(query.get('continue') ?? 0);
    const to = query.has('limit') ? from + PAGE_SIZE : count;
    const next = to < count ? `,"continue":"${to}"` : '';
    response.write(
      `{"kind":"PodList","apiVersion":"v1","metadata":{"resourceVersion":"2000000"${next}},"items":[`,
    );
    for (let page = from; page < to; page += PAGE_SIZE) {
      if (page > from) response.write(',');
      response.write(await readFile(pageFile(replicas, page)));
    }
    return response.end(']}');
  }

  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    async cluster(count, replicas) {
      for (let from = 0; from < count; from += PAGE_SIZE) {
        const file = pageFile(replicas, from);
        if (written.has(file)) continue;
        written.add(file);
        const pods = Array.from({ length: PAGE_SIZE }, (_, offset) => podAt(from + offset, replicas));
        await writeFile(file, JSON.stringify(pods).slice(1, -1));
      }
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}/${count}/${replicas}`;
    },
    async stop() {
      server.close().closeAllConnections();
      await rm(folder, { recursive: true });
    },
  };
}
