import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sleep } from '@keelson/core';
import { messageOf, printable } from '@keelson/core/toolkit';
import type { CertificateSource, TrustedFor } from './certificate-source.ts';
import { coversHost, extendBundle, type KeyPair, parseCertificates, parseKeyPair } from './pem.ts';

// The kubelet replaces a mounted Secret by swapping a symlink, which a watch on the files misses.
const POLL_MS = 1000;
const SETTLE_MS = 3000;

/** Reads `tls.crt`, `tls.key` and an optional `ca.crt` that someone else renews. */
export class FolderSource implements CertificateSource {
  serving: KeyPair | undefined;
  caBundle = '';
  refreshInMs: number = Infinity;
  readonly #folder: string;
  readonly #host: string;
  readonly #registers: boolean;
  #servingBundle = '';

  constructor({ folder, host, registers }: { folder: string; host: string; registers: boolean }) {
    this.#folder = folder;
    this.#host = host;
    this.#registers = registers;
  }

  async refresh(trustedFor: TrustedFor): Promise<void> {
    const { pair, caBundle } = await this.#load().catch((cause: unknown) => {
      const message = `Cannot use the certificate in ${this.#folder}: ${messageOf(cause)}. Check tls.crt, tls.key and ca.crt.`;
      throw new Error(printable(message), { cause });
    });
    this.caBundle = caBundle;
    // A certificate of a new CA waits until the API server trusts that CA.
    const canWait =
      this.#registers && this.serving !== undefined && this.serving.expiresAt > Date.now() + SETTLE_MS;
    const waits = canWait && caBundle !== this.#servingBundle && (trustedFor(caBundle) ?? 0) < SETTLE_MS;
    this.refreshInMs = waits ? POLL_MS : Infinity;
    if (waits) return;
    this.serving = pair;
    this.#servingBundle = caBundle;
  }

  /** Only adds, since the replicas get their new files at different times. */
  bundleFor(registered: string): Promise<string> {
    const present = new Set(parseCertificates(registered).map(String));
    const isComplete = parseCertificates(this.caBundle).every((ca) => present.has(String(ca)));
    return Promise.resolve(isComplete ? registered : extendBundle(registered, this.caBundle, Date.now()));
  }

  follow(onChange: () => void, signal: AbortSignal): void {
    const poll = async (): Promise<never> => {
      for (let last = ''; ; await sleep(POLL_MS, { signal })) {
        const seen = await this.#read().then(String, messageOf);
        if (seen !== last) onChange();
        last = seen;
      }
    };
    // It ends only with the signal.
    poll().catch(() => {});
  }

  async #load(): Promise<{ pair: KeyPair; caBundle: string }> {
    const [cert, key, ca] = await this.#read();
    const pair = parseKeyPair(cert, key);
    if (!coversHost(pair, this.#host)) throw new Error(`its subject alternative names lack ${this.#host}`);
    if (pair.expiresAt <= Date.now()) throw new Error(`it expired on ${pair.leaf.validTo}`);
    const caBundle = parseCertificates(ca).join('');
    if (ca.trim() && !caBundle) throw new Error('ca.crt has no PEM certificate');
    return { pair, caBundle };
  }

  #read(): Promise<[cert: string, key: string, ca: string]> {
    const read = async (name: string): Promise<string> =>
      new TextDecoder().decode(await readFile(join(this.#folder, name)));
    const ca = read('ca.crt').catch((error: NodeJS.ErrnoException) =>
      error.code === 'ENOENT' ? '' : Promise.reject(error),
    );
    return Promise.all([read('tls.crt'), read('tls.key'), ca]);
  }
}
