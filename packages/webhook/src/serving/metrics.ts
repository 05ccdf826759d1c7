import type { Result } from './route.ts';

/** Takes metrics. A manager's `registry` fits, as does any `Registry` of the Prometheus client. */
export interface MetricsRegistry {
  registerMetric(metric: object): void;
}

interface Sample {
  metricName?: string;
  labels: Record<string, string | number>;
  value: number;
}

interface Series {
  results: Map<Result, number>;
  /** Not cumulative. The last one is for `+Inf`. */
  buckets: number[];
  seconds: number;
}

const BOUNDS = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, Infinity];
const DURATION = 'keelson_webhook_duration_seconds';

/** Counts requests. A registry reads the counts when it is scraped, so this package needs no Prometheus client. */
export class Metrics {
  readonly #byWebhook = new Map<string, Series>();
  readonly #registries = new Set<MetricsRegistry>();
  readonly #certificateExpiry: () => number | undefined;

  constructor(certificateExpiry: () => number | undefined) {
    this.#certificateExpiry = certificateExpiry;
  }

  addTo(registry: MetricsRegistry): void {
    if (this.#registries.has(registry)) return;
    this.#registries.add(registry);
    const register = (name: string, type: string, help: string, collect: () => Sample[]): void => {
      const description = { name, type, help, aggregator: type === 'gauge' ? 'min' : 'sum' };
      registry.registerMetric({
        ...description,
        get: () => Promise.resolve({ ...description, values: collect() }),
        reset: () => this.#byWebhook.clear(),
      });
    };
    register('keelson_webhook_requests_total', 'counter', 'Webhook requests, by result.', () =>
      [...this.#byWebhook].flatMap(([webhook, { results }]) =>
        Array.from(results, ([result, value]) => ({ labels: { webhook, result }, value })),
      ),
    );
    register(DURATION, 'histogram', 'Time to answer a webhook request.', () =>
      [...this.#byWebhook].flatMap(([webhook, series]) => histogram(webhook, series)),
    );
    register(
      'keelson_webhook_certificate_expiry_timestamp_seconds',
      'gauge',
      'When the served certificate expires.',
      () => {
        const expiresAt = this.#certificateExpiry();
        return expiresAt === undefined ? [] : [{ labels: {}, value: expiresAt / 1000 }];
      },
    );
  }

  observe(webhook: string, result: Result, seconds: number): void {
    let series = this.#byWebhook.get(webhook);
    if (!series) this.#byWebhook.set(webhook, (series = { results: new Map(), buckets: [], seconds: 0 }));
    const bucket = BOUNDS.findIndex((bound) => seconds <= bound);
    series.results.set(result, (series.results.get(result) ?? 0) + 1);
    series.buckets[bucket] = (series.buckets[bucket] ?? 0) + 1;
    series.seconds += seconds;
  }
}

function histogram(webhook: string, { buckets, seconds }: Series): Sample[] {
  let count = 0;
  return [
    ...BOUNDS.map((bound, index) => ({
      metricName: `${DURATION}_bucket`,
      labels: { webhook, le: bound === Infinity ? '+Inf' : bound },
      value: (count += buckets[index] ?? 0),
    })),
    { metricName: `${DURATION}_sum`, labels: { webhook }, value: seconds },
    { metricName: `${DURATION}_count`, labels: { webhook }, value: count },
  ];
}
