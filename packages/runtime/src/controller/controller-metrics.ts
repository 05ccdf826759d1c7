import { Counter, exponentialBuckets, Gauge, Histogram, type Registry } from '../prometheus/prometheus.ts';
import { PRIORITIES, type Priority } from '../queue/lanes.ts';
import type { WorkQueue } from '../queue/work-queue.ts';
import type { RunningReconciles } from './running-reconciles.ts';

export type Outcome = 'success' | 'requeue_after' | 'error' | 'terminal_error';

interface Observed {
  concurrency: number;
  queue: Pick<WorkQueue, 'sizeOf'>;
  running: RunningReconciles;
}

const RECONCILE_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const QUEUE_BUCKETS = exponentialBuckets(1e-5, 10, 9);
const familiesByRegistry = new WeakMap<Registry, Families>();

/** The metrics of all controllers of one registry, under controller-runtime's names. */
class Families {
  readonly controllers = new Set<ControllerMetrics>();
  readonly reconciles: Counter<string>;
  readonly errors: Counter<string>;
  readonly terminalErrors: Counter<string>;
  readonly timeouts: Counter<string>;
  readonly reconcileTime: Histogram<string>;
  readonly adds: Counter<string>;
  readonly retries: Counter<string>;
  readonly queueTime: Histogram<string>;
  readonly workTime: Histogram<string>;

  constructor(registry: Registry) {
    const define = (name: string, help: string, ...labelNames: string[]) => ({
      name,
      help,
      labelNames: ['controller', ...(name.startsWith('workqueue') ? ['name'] : []), ...labelNames],
      registers: [registry],
    });
    const counter = (name: string, help: string, ...labels: string[]) =>
      new Counter(define(name, help, ...labels));
    const histogram = (name: string, help: string, buckets: number[], ...labels: string[]) =>
      new Histogram({ ...define(name, help, ...labels), buckets });
    const gauge = (name: string, help: string, read: (metrics: ControllerMetrics) => number): void => {
      const family: Gauge<string> = new Gauge({
        ...define(name, help),
        collect: () => {
          for (const metrics of this.controllers) {
            family.set(name.startsWith('workqueue') ? metrics.queueLabels : metrics.labels, read(metrics));
          }
        },
      });
    };

    this.reconciles = counter('controller_runtime_reconcile_total', 'Reconciles, by result.', 'result');
    this.errors = counter('controller_runtime_reconcile_errors_total', 'Reconciles that failed.');
    this.terminalErrors = counter(
      'controller_runtime_terminal_reconcile_errors_total',
      'Failures not retried.',
    );
    this.timeouts = counter('controller_runtime_reconcile_timeouts_total', 'Reconciles that timed out.');
    this.reconcileTime = histogram(
      'controller_runtime_reconcile_time_seconds',
      'Time per reconcile.',
      RECONCILE_BUCKETS,
    );
    gauge('controller_runtime_max_concurrent_reconciles', 'Workers.', (of) => of.observed.concurrency);
    gauge('controller_runtime_active_workers', 'Workers that are busy.', (of) => of.runningSeconds().length);
    this.adds = counter('workqueue_adds_total', 'Keys added, or moved up.', 'priority');
    this.retries = counter('workqueue_retries_total', 'Keys put back for later.');
    this.queueTime = histogram(
      'workqueue_queue_duration_seconds',
      'Time that a key waited.',
      QUEUE_BUCKETS,
      'priority',
    );
    this.workTime = histogram('workqueue_work_duration_seconds', 'Time that a key ran.', QUEUE_BUCKETS);
    const depth: Gauge<string> = new Gauge({
      ...define('workqueue_depth', 'Keys that wait for a worker.', 'priority'),
      collect: () => {
        for (const { queueLabels, observed } of this.controllers)
          for (const priority of PRIORITIES)
            depth.set({ ...queueLabels, priority }, observed.queue.sizeOf(priority));
      },
    });
    gauge('workqueue_unfinished_work_seconds', 'Summed age of running work.', (of) =>
      of.runningSeconds().reduce((sum, age) => sum + age, 0),
    );
    gauge('workqueue_longest_running_processor_seconds', 'Age of the oldest running work.', (of) =>
      Math.max(0, ...of.runningSeconds()),
    );
  }
}

/** Records what one controller and its queue do. */
export class ControllerMetrics {
  readonly labels: { controller: string };
  readonly queueLabels: { controller: string; name: string };
  readonly observed: Observed;
  readonly #families: Families;

  constructor(registry: Registry, name: string, observed: Observed) {
    this.labels = { controller: name };
    this.queueLabels = { controller: name, name };
    this.observed = observed;
    const families = (this.#families = familiesByRegistry.get(registry) ?? new Families(registry));
    familiesByRegistry.set(registry, families);
    families.controllers.add(this);
    // A series that first appears at 1 shows no increase, so alerts would miss the first failure.
    for (const result of ['success', 'requeue_after', 'error'])
      families.reconciles.inc({ ...this.labels, result }, 0);
    for (const family of [families.errors, families.terminalErrors, families.timeouts])
      family.inc(this.labels, 0);
    for (const priority of PRIORITIES) families.adds.inc({ ...this.queueLabels, priority }, 0);
    families.retries.inc(this.queueLabels, 0);
  }

  onAdd(priority: Priority): void {
    this.#families.adds.inc({ ...this.queueLabels, priority });
  }

  onGet(waitedMs: number, priority: Priority): void {
    this.#families.queueTime.observe({ ...this.queueLabels, priority }, waitedMs / 1000);
  }

  onTimeout(): void {
    this.#families.timeouts.inc(this.labels);
  }

  onReconciled(outcome: Outcome, durationMs: number): void {
    const families = this.#families;
    const seconds = durationMs / 1000;
    const result = outcome === 'terminal_error' ? 'error' : outcome;
    families.reconcileTime.observe(this.labels, seconds);
    families.workTime.observe(this.queueLabels, seconds);
    families.reconciles.inc({ ...this.labels, result });
    if (result === 'error') families.errors.inc(this.labels);
    if (outcome === 'terminal_error') families.terminalErrors.inc(this.labels);
    else if (outcome !== 'success') families.retries.inc(this.queueLabels);
  }

  runningSeconds(): number[] {
    return this.observed.running.agesMs().map((ageMs) => ageMs / 1000);
  }
}
