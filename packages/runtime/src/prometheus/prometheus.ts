import type * as prometheus from '@prometheus-io/client';
import { client } from './load-prometheus.cjs';

/** The `Counter` of `@prometheus-io/client`, loaded so that it also works in an ESM bundle. */
export const Counter: typeof prometheus.Counter = client.Counter;
export type Counter<Label extends string = string> = prometheus.Counter<Label>;

/** The `Gauge` of `@prometheus-io/client`, loaded so that it also works in an ESM bundle. */
export const Gauge: typeof prometheus.Gauge = client.Gauge;
export type Gauge<Label extends string = string> = prometheus.Gauge<Label>;

/** The `Histogram` of `@prometheus-io/client`, loaded so that it also works in an ESM bundle. */
export const Histogram: typeof prometheus.Histogram = client.Histogram;
export type Histogram<Label extends string = string> = prometheus.Histogram<Label>;

export const Registry: typeof prometheus.Registry = client.Registry;
/** The `Registry` of `@prometheus-io/client`. */
export type Registry = prometheus.Registry;

export const exponentialBuckets: typeof prometheus.exponentialBuckets = client.exponentialBuckets;
export const collectDefaultMetrics: typeof prometheus.collectDefaultMetrics = client.collectDefaultMetrics;
