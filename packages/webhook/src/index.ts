export type {
  AdmissionContext,
  AdmissionMutator,
  MutateOptions,
  Operation,
  ValidateOptions,
  Validator,
} from './admission/hook.ts';
export type { Converters, HubConverters } from './conversion/converters.ts';
export type { WebhookServerOptions } from './options.ts';
export type { Address } from './registration/address.ts';
export type { MetricsRegistry } from './serving/metrics.ts';
export { WebhookServer } from './webhook-server.ts';
