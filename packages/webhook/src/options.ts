import type { KubeClient, Logger } from '@keelson/core';
import { checkChoice, isRecord, quote } from '@keelson/core/toolkit';
import { type Address, checkAddress, checkName, checkPort } from './registration/address.ts';
import type { MetricsRegistry } from './serving/metrics.ts';

/** Options of `WebhookServer`. */
export interface WebhookServerOptions {
  client: Pick<KubeClient, 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch'>;
  /** Names the validating and the mutating configuration. They are cluster-scoped, so it must be unique. */
  name: string;
  /** 0 picks a free port. */
  port: number;
  /** Default: loopback if `reachedAt` is a loopback URL, and otherwise every interface, as a pod needs. */
  host?: string | undefined;
  reachedAt: Address;
  /**
   * `secret`: the server issues and rotates its certificate, which lives for `lifetimeMs` (default one year).
   * `folder`: it reloads `tls.crt`, `tls.key` and an optional `ca.crt` that someone else renews.
   */
  certificate:
    | { secret: { namespace: string; name: string }; lifetimeMs?: number | undefined }
    | { folder: string };
  /**
   * What the server writes to its configurations and CRDs: `all` (the default), only each `caBundle`, or `none`.
   * With the last two, apply `manifests()` yourself. `temporary` is `all` for a process outside the cluster: its
   * admission webhooks fail open, and it takes its registration back when it stops.
   */
  register?: 'all' | 'temporary' | 'caBundle' | 'none' | undefined;
  /** Gets the metrics, if there is no manager. */
  registry?: MetricsRegistry | undefined;
  /** Gets handler failures and certificate warnings. Default: the manager's, or none. */
  logger?: Logger | undefined;
}

export const DEFAULT_LIFETIME_MS: number = 365 * 86_400_000;
const MIN_LIFETIME_MS = 10_000;
const MAX_LIFETIME_MS = 20 * DEFAULT_LIFETIME_MS;

export function checkOptions(options: WebhookServerOptions): void {
  if (typeof options?.client?.get !== 'function') {
    throw new TypeError('A webhook server needs a client: pass { client: createClient(kubeConfig) }.');
  }
  const { certificate, register, host } = options;
  checkName('name', options.name);
  checkPort('port', options.port, 0);
  if (host !== undefined && !(typeof host === 'string' && host)) {
    throw new TypeError(`host must be an address such as "127.0.0.1", but is ${quote(host)}.`);
  }
  checkAddress(options.reachedAt);
  checkChoice('register', register, ['all', 'temporary', 'caBundle', 'none']);
  if (!isRecord(certificate) || 'secret' in certificate === 'folder' in certificate) {
    throw new TypeError('certificate must be either { secret: { namespace, name } } or { folder }.');
  }
  if ('folder' in certificate) {
    if (typeof certificate.folder === 'string' && certificate.folder) return;
    throw new TypeError(`certificate.folder must be a path, but is ${quote(certificate.folder)}.`);
  }
  checkName('certificate.secret.namespace', certificate.secret?.namespace);
  checkName('certificate.secret.name', certificate.secret.name);
  const { lifetimeMs = DEFAULT_LIFETIME_MS } = certificate;
  if (!(typeof lifetimeMs === 'number' && lifetimeMs >= MIN_LIFETIME_MS && lifetimeMs <= MAX_LIFETIME_MS)) {
    throw new RangeError(
      `certificate.lifetimeMs must be from 10 seconds to 20 years, but is ${quote(lifetimeMs)}.`,
    );
  }
  if (register === 'none') {
    throw new TypeError(
      `A server that issues its own certificate must publish its CA. Pass register: 'caBundle'.`,
    );
  }
}
