import { isRecord, quote } from '@keelson/core/toolkit';
import type { AdmissionregistrationV1WebhookClientConfig } from '@kubernetes/client-node';

/** How the API server reaches the webhook server. A Service's port defaults to 443. */
export type Address =
  | { service: { namespace: string; name: string; port?: number | undefined } }
  | { url: string };

/** `@keelson/crd` writes the same path. */
export const CONVERSION_PATH = '/convert';

export function checkName(option: string, value: unknown): void {
  if (typeof value !== 'string' || value.length > 253 || !/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/.test(value)) {
    throw new TypeError(`${option} must be a Kubernetes name such as "my-operator", but is ${quote(value)}.`);
  }
}

export function checkPort(option: string, value: unknown, min: number): void {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < min || value > 65_535) {
    throw new RangeError(`${option} must be an integer from ${min} to 65535, but is ${quote(value)}.`);
  }
}

export function checkAddress(address: Address): void {
  if (!isRecord(address) || 'service' in address === 'url' in address) {
    throw new TypeError('reachedAt must be either { service: { namespace, name } } or { url }.');
  }
  if ('service' in address) {
    checkName('reachedAt.service.namespace', address.service?.namespace);
    checkName('reachedAt.service.name', address.service.name);
    checkPort('reachedAt.service.port', address.service.port ?? 443, 1);
  } else if (!URL.canParse(address.url) || !/^https:\/\/[^/@?#]+\/?$/.test(address.url)) {
    throw new TypeError('reachedAt.url must look like "https://host:9443", with no path, query or user.');
  }
}

/** The name that the API server expects in the certificate. */
export function hostOf(address: Address): string {
  if ('service' in address) return `${address.service.name}.${address.service.namespace}.svc`;
  return new URL(address.url).hostname.replace(/^\[|\]$/g, '');
}

/** Where to listen if the API server calls this machine's loopback. Nobody else need reach the server then. */
export function loopbackOf(address: Address): string | undefined {
  const host = hostOf(address);
  if (host === 'localhost') return '127.0.0.1';
  return /^(127(\.\d+){3}|::1)$/.test(host) ? host : undefined;
}

export function clientConfigFor(address: Address, path: string): AdmissionregistrationV1WebhookClientConfig {
  if ('url' in address) return { url: address.url.replace(/\/$/, '') + path };
  const { namespace, name, port = 443 } = address.service;
  return { service: { namespace, name, port, path } };
}
