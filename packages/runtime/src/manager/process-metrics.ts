import { collectDefaultMetrics, Registry } from '../prometheus/prometheus.ts';

// The library's collectors cannot be stopped, so all managers of a process share one set.
let shared: Registry | undefined;

/** Adds the process's heap, CPU and event-loop delay. A program that has its own metric of such a name keeps it. */
export function recordProcess(registry: Registry): void {
  if (!shared) collectDefaultMetrics({ register: (shared = new Registry()) });
  for (const { name } of shared.getMetricsAsArray()) {
    const metric = shared.getSingleMetric(name);
    if (metric && !registry.getSingleMetric(name)) registry.registerMetric(metric);
  }
}
