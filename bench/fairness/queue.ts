import { ConfigMaps, type Logger, sleep } from '@keelson/core';
import { Manager } from '@keelson/runtime';
import { percentile } from '../harness/measure.ts';
import { report } from '../harness/report.ts';
import { StandIn } from './stand-in.ts';

const RECONCILE_MS = 50;
const SAMPLES = 30;
const SILENT: Logger = { debug() {}, info() {}, warn() {}, error() {} };

/** Runs `measure` beside a controller with default options, which starts on `count` objects named `old-N`. */
async function withController<T>(
  count: number,
  reconcile: (name: string, server: StandIn) => unknown,
  measure: (server: StandIn) => Promise<T>,
): Promise<T> {
  const server = new StandIn(count, (index) => ({
    metadata: { namespace: 'default', name: `old-${index}`, uid: `old-${index}`, resourceVersion: '1' },
  }));
  const manager = new Manager({ client: server.client, logger: SILENT });
  let onStarted!: () => void;
  const started = new Promise<void>((resolve) => (onStarted = resolve));
  manager.addController({
    name: 'bench',
    for: ConfigMaps,
    async reconcile({ name }) {
      onStarted();
      await reconcile(name, server);
    },
  });
  const stop = new AbortController();
  const running = manager.run(stop);
  await started;
  const result = await measure(server);
  stop.abort();
  await running;
  return result;
}

/** Changes one new object after another, and collects what `reconcile` reports for each. */
function sample(
  count: number,
  reconcile: (name: string, finish: (ms: number) => void, changedAt: number) => unknown,
): Promise<number[]> {
  let finish!: (ms: number) => void;
  let changedAt = 0;
  return withController(
    count,
    (name) => reconcile(name, finish, changedAt),
    async (server) => {
      const samples = [];
      await sleep(1000);
      for (let index = 0; index < SAMPLES; index++) {
        // So that the changes fall on every moment of a running reconcile.
        await sleep(RECONCILE_MS * (1.2 + index / SAMPLES));
        changedAt = performance.now();
        server.change(`new-${index}`);
        samples.push(await new Promise<number>((resolve) => (finish = resolve)));
      }
      return samples;
    },
  );
}

export async function compareChange(): Promise<void> {
  const delays = (count: number): Promise<number[]> =>
    sample(count, (name, finish, changedAt) => {
      if (name.startsWith('new')) finish(performance.now() - changedAt);
      return sleep(RECONCILE_MS);
    });
  const idle = percentile(await delays(1), 50);
  const behind = await delays(50_000);
  report({
    workload: `From a change to its reconcile, behind 50,000 unchanged objects of ${RECONCILE_MS} ms each`,
    unit: 'ms',
    figures: {
      median: percentile(behind, 50),
      slowest: Math.max(...behind),
      idle,
      limit: idle + 2 * RECONCILE_MS,
    },
    ratio: { of: 'slowest', to: 'limit', target: 1 },
  });
}

export async function measureBacklog(): Promise<void> {
  const count = 10_000;
  let [left, reconciles] = [count, 0];
  let finish!: (reconciles: number) => void;
  const finished = new Promise<number>((resolve) => (finish = resolve));
  const flood = (name: string, server: StandIn): void => {
    // Two changes for each reconcile, so that they come faster than they can be worked off.
    for (const half of 'ab') server.change(`hot-${half}${reconciles % 500}`);
    reconciles++;
    if (name.startsWith('old') && --left === 0) finish(reconciles);
  };
  report({
    workload: 'Until a first list of 10,000 is done, under a flood of changes',
    unit: 'reconciles',
    figures: {
      keelson: await withController(count, flood, () => finished),
      'its share of a fifth': 5 * count,
    },
    ratio: { of: 'keelson', to: 'its share of a fifth', target: 1 },
  });
}

export async function compareFirstRetry(): Promise<void> {
  const delays = (count: number): Promise<number[]> => {
    const failedAt = new Map<string, number>();
    return sample(count, (name, finish) => {
      const at = failedAt.get(name);
      if (at !== undefined) return finish(performance.now() - at);
      if (name.startsWith('new')) failedAt.set(name, performance.now());
      else if (count === 1) return;
      throw new Error('Failed');
    });
  };
  const alone = percentile(await delays(1), 50);
  const beside = await delays(500);
  report({
    workload: 'From a first failure to its retry, beside 500 keys that always fail',
    unit: 'ms',
    figures: { median: percentile(beside, 50), slowest: Math.max(...beside), alone, limit: alone + 200 },
    ratio: { of: 'slowest', to: 'limit', target: 1 },
  });
}
