// One contender in a process of its own, so that its heap, RSS and CPU are its alone. It prints its figures as JSON.
import { PerformanceObserver } from 'node:perf_hooks';
import { createClient, type ListOptions, Pods, sleep } from '@keelson/core';
import { Informer, Manager } from '@keelson/runtime';
import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node';
import { elapsedMs, heapMb, percentile } from '../harness/measure.ts';

const [role = '', server = '', size] = process.argv.slice(2);
const count = Number(size);
const kubeConfig = new KubeConfig();
kubeConfig.loadFromClusterAndUser({ name: 'bench', server, skipTLSVerify: true }, { name: 'bench' });
const client = createClient(kubeConfig, { timeoutMs: 600_000 });

function cpuMs({ user, system } = process.cpuUsage()): number {
  return (user + system) / 1000;
}

/** A callback, and a promise that resolves once it has been called for every pod. */
function countdown(): [() => void, Promise<void>] {
  let left = count;
  let finish!: () => void;
  return [() => (--left === 0 ? finish() : undefined), new Promise((resolve) => (finish = resolve))];
}

async function settledHeapMb(): Promise<number> {
  // Lets the watch open, and the text of the last reply become garbage.
  await sleep(200);
  return heapMb();
}

async function load(start: (onAdd: () => void, onUpdate: () => void) => unknown): Promise<object> {
  const [onAdd, added] = countdown();
  const [onUpdate, updated] = countdown();
  const before = { mb: heapMb(), cpuMs: cpuMs() };
  start(onAdd, onUpdate);
  await added;
  const loaded = { cpuMs: cpuMs() - before.cpuMs, rssMb: process.resourceUsage().maxRSS / 1024 };
  const heap = (await settledHeapMb()) - before.mb;
  if (role.endsWith('+update'))
    await Promise.all([client.request({ method: 'POST', path: '/update' }), updated]);
  return { ...loaded, heapMb: heap, updatedHeapMb: (await settledHeapMb()) - before.mb };
}

/** Starts timing the turns of the event loop. The result gives the longest, with and without the collector's pauses. */
function timeTurns(): () => { turnMs: number; ownTurnMs: number } {
  const pauses: { startTime: number; duration: number }[] = [];
  new PerformanceObserver((list) => pauses.push(...list.getEntries())).observe({ type: 'gc' });
  const turns: { from: number; to: number; busyMs: number }[] = [];
  const read = () => ({ at: performance.now(), busyMs: cpuMs(process.threadCpuUsage()) });
  let last = read();
  const timer = setInterval(() => {
    const now = read();
    if (now.at - last.at > 10) turns.push({ from: last.at, to: now.at, busyMs: now.busyMs - last.busyMs });
    last = now;
  }, 1);
  const pausedMs = (from: number, to: number): number =>
    pauses.reduce(
      (sum, { startTime, duration }) => sum + (startTime >= from && startTime < to ? duration : 0),
      0,
    );
  return () => {
    clearInterval(timer);
    return {
      turnMs: Math.max(...turns.map(({ from, to }) => to - from)),
      // The thread's CPU time leaves out the moments when the server had the core.
      ownTurnMs: Math.max(
        ...turns.map(({ from, to, busyMs }) => Math.min(busyMs, to - from - pausedMs(from, to))),
      ),
    };
  };
}

/** Loads and reconciles every pod under a lease, queries the cache, and goes through a relist. */
async function lead(): Promise<object> {
  const leaderElection = { namespace: 'default', name: 'bench' };
  const manager = new Manager({ client, leaderElection, syncTimeoutMs: 600_000 });
  const [reconcile, reconciled] = countdown();
  manager.addController({ name: 'bench', for: Pods, concurrency: 100, reconcile });
  const before = { mb: heapMb(), cpuMs: cpuMs() };
  const longestTurn = timeTurns();
  void manager.run();
  await reconciled;
  const loaded = { cpuMs: cpuMs() - before.cpuMs, rssMb: process.resourceUsage().maxRSS / 1024 };

  async function timeList(selection: (index: number) => ListOptions, expected: number): Promise<number> {
    const samples = [];
    for (let index = 0; index < 500; index++) {
      let found = 0;
      samples.push(
        await elapsedMs(
          async () => (found = (await manager.cache.list(Pods, selection(index))).items.length),
        ),
      );
      if (found !== expected) throw new Error(`A list found ${found} pods, not ${expected}.`);
      await sleep(0);
    }
    return percentile(samples, 50);
  }
  const nodeName = (node: number): string => `pool-0-node-${node}.zone-${node % 3}.example.internal`;
  const byNodeMs = await timeList((node) => ({ fieldSelector: { 'spec.nodeName': nodeName(node) } }), 30);
  const byLabelMs = await timeList((app) => ({ labelSelector: `app.kubernetes.io/name=service-${app}` }), 10);
  const turns = longestTurn();

  const heap = (await settledHeapMb()) - before.mb;
  let relistHeap = 0;
  await new Promise<void>((resolve) => {
    client.observe?.(({ path, query }) => {
      if (!path.endsWith('/pods')) return;
      const from = Number(query.get('continue'));
      if (query.has('watch')) resolve();
      else if ((from + 500) % (count / 3) === 0) relistHeap = Math.max(relistHeap, heapMb() - before.mb);
    });
    void client.request({ method: 'POST', path: '/expire' });
  });
  if (relistHeap === 0 || !manager.isLeader) throw new Error('There was no relist, or the lease was lost.');
  return { ...loaded, ...turns, byNodeMs, byLabelMs, heapMb: heap, relistHeapMb: relistHeap };
}

let figures: object;
if (role === 'leader') figures = await lead();
else if (role.startsWith('keelson')) {
  const informer = new Informer(client, Pods, { keepManagedFields: role.endsWith('+managedFields') });
  figures = await load((onAdd, onUpdate) => (informer.subscribe({ onAdd, onUpdate }), informer.run()));
} else {
  const api = kubeConfig.makeApiClient(CoreV1Api);
  const informer = makeInformer(kubeConfig, '/api/v1/pods', () => api.listPodForAllNamespaces());
  figures = await load(
    (onAdd, onUpdate) => (informer.on('add', onAdd), informer.on('update', onUpdate), informer.start()),
  );
}
process.stdout.write(JSON.stringify(figures), () => process.exit(0));
