// The build embeds this library, so users get its classes from this package.
export {
  collectDefaultMetrics,
  Counter,
  exponentialBuckets,
  Gauge,
  Histogram,
  Registry,
} from '@prometheus-io/client';
