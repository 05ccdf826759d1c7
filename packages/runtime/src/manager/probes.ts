import type { Registry } from '../prometheus/prometheus.ts';
import type { Endpoints, ListenOptions } from './endpoints.ts';

const OK = { status: 200, body: 'ok' };

/** Serves `/metrics`, and resolves to the base URL. */
export function serveMetrics(
  endpoints: Endpoints,
  address: ListenOptions,
  registry: Registry,
): Promise<string> {
  return endpoints.serve(address, {
    '/metrics': async () => ({
      status: 200,
      body: await registry.metrics(),
      contentType: registry.contentType,
    }),
  });
}

/** Serves `/healthz` and `/readyz`, and resolves to the base URL. */
export function serveHealth(
  endpoints: Endpoints,
  address: ListenOptions,
  whyNotHealthy: () => string | undefined,
  whyNotReady: () => Promise<string | undefined>,
): Promise<string> {
  const replyFor = (body: string | undefined) => (body === undefined ? OK : { status: 503, body });
  return endpoints.serve(address, {
    '/healthz': () => replyFor(whyNotHealthy()),
    '/readyz': async () => replyFor(await whyNotReady()),
  });
}
