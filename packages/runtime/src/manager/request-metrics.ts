import type { KubeClient } from '@keelson/core';
import { Counter, Histogram, type Registry } from '../prometheus/prometheus.ts';

const DURATION_BUCKETS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60];

/** Counts the requests of a client under client-go's names, until the returned function is called. */
export function recordRequests(registry: Registry, client: Pick<KubeClient, 'observe'>): () => void {
  // A program that has its own metric of such a name keeps it.
  const define = (name: string, help: string, labelNames: string[]) => ({
    name,
    help,
    labelNames,
    registers: registry.getSingleMetric(name) ? [] : [registry],
  });
  const byCode = ['code', 'method', 'host'];
  const requests = new Counter(
    define('rest_client_requests_total', 'HTTP requests to the API server.', byCode),
  );
  const retries = new Counter(
    define('rest_client_request_retries_total', 'Requests that were retries.', byCode),
  );
  const durations = new Histogram({
    ...define('rest_client_request_duration_seconds', 'Time per request, watches excepted.', [
      'verb',
      'host',
    ]),
    buckets: DURATION_BUCKETS,
  });
  const stop = client.observe?.(({ method, host, query, response, isRetry, durationMs }) => {
    const labels = { code: String(response?.status ?? '<error>'), method, host };
    requests.inc(labels);
    if (isRetry) retries.inc(labels);
    if (!query.has('watch')) durations.observe({ verb: method, host }, durationMs / 1000);
  });
  return () => stop?.();
}
