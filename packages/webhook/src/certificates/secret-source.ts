import { type KubeClient, type Logger, type ObjectKey, Secrets } from '@keelson/core';
import { describeObject, guardedWrite, type Write } from '@keelson/core/toolkit';
import type { V1Secret } from '@kubernetes/client-node';
import { isOurs, markAsOurs } from '../ownership.ts';
import { watchObject } from '../watch-object.ts';
import type { CertificateSource, TrustedFor } from './certificate-source.ts';
import { fromBase64, type KeyPair, toBase64 } from './pem.ts';
import { readPair, renewalTime, rotate, settleMs, type Stored } from './rotation.ts';

interface SecretSourceOptions {
  client: Pick<KubeClient, 'get' | 'list' | 'watch' | 'create' | 'update'>;
  key: ObjectKey & { namespace: string };
  host: string;
  lifetimeMs: number;
  logger: Logger | undefined;
}

const FIELDS = ['ca.crt', 'tls.crt', 'tls.key', 'next.crt', 'next.key'] as const;

/** Issues and rotates the certificate in a Secret. Every write is guarded, so racing replicas agree. */
export class SecretSource implements CertificateSource {
  serving: KeyPair | undefined;
  caBundle = '';
  readonly #options: SecretSourceOptions;
  #isRotating = false;

  constructor(options: SecretSourceOptions) {
    this.#options = options;
  }

  get refreshInMs(): number {
    const { lifetimeMs } = this.#options;
    const step = settleMs(lifetimeMs) / 4;
    if (!this.serving || this.#isRotating) return step;
    return renewalTime(this.serving, lifetimeMs) - Date.now();
  }

  async refresh(trustedFor: TrustedFor, signal: AbortSignal): Promise<void> {
    const { client, key, host, lifetimeMs } = this.#options;
    const advance = (secret: V1Secret): V1Secret | undefined => {
      const stored = decode(secret);
      const next = rotate(stored, {
        host,
        lifetimeMs,
        now: Date.now(),
        trustedForMs: trustedFor(stored['ca.crt']),
      });
      return next && encode(secret, next);
    };
    const decide = (secret: V1Secret): Write<V1Secret> | undefined => {
      if (!isOurs(secret) && Object.values(secret.data ?? {}).some(Boolean)) {
        throw new Error(
          `${describeObject(Secrets, key)} holds data that someone else wrote. Choose another name, or mount it and pass certificate: { folder }.`,
        );
      }
      const next = advance(secret);
      return next && ((call) => client.update(Secrets, next, call));
    };
    const create: Write<V1Secret> = (call) =>
      client.create(Secrets, advance({ metadata: key, type: 'kubernetes.io/tls' }) as V1Secret, call);
    const stored = decode((await guardedWrite(client, Secrets, key, decide, { create, signal })).object);
    this.serving = readPair(stored, 'tls');
    this.caBundle = stored['ca.crt'];
    this.#isRotating = stored['next.crt'] !== '';
  }

  async bundleFor(registered: string, signal: AbortSignal): Promise<string> {
    // The Secret is read after the registered bundle was, so it is at least as new as that bundle.
    if (registered !== this.caBundle) await this.refresh(() => undefined, signal);
    return this.caBundle;
  }

  follow(onChange: () => void, signal: AbortSignal): void {
    const { client, key, logger } = this.#options;
    watchObject(client, Secrets, key, { onChange, signal, logger });
  }
}

function decode({ data }: V1Secret): Stored {
  return Object.fromEntries(FIELDS.map((field) => [field, fromBase64(data?.[field])])) as Stored;
}

function encode(secret: V1Secret, stored: Stored): V1Secret {
  const data = { ...secret.data };
  for (const field of FIELDS) {
    if (stored[field]) data[field] = toBase64(stored[field]);
    else delete data[field];
  }
  return markAsOurs({ ...secret, data });
}
