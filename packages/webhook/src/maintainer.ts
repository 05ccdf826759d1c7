import { type Logger, sleep } from '@keelson/core';
import { backoffDelay, messageOf, Notifier, RetryPolicy, withDeadline } from '@keelson/core/toolkit';
import type { CertificateSource } from './certificates/certificate-source.ts';
import type { KeyPair } from './certificates/pem.ts';
import type { Registrar } from './registration/registrar.ts';

interface MaintainerOptions {
  source: CertificateSource;
  registrar: Registrar | undefined;
  /** Starts to serve this certificate. */
  serve: (pair: KeyPair) => Promise<void>;
  /** Called after each pass. */
  onPass: () => void;
  logger: Logger | undefined;
}

const RESYNC_MS = 60_000;
const MIN_PAUSE_MS = 50;
const BACKOFF = { initialMs: 200, maxMs: 5000 };
// The API server learns of a registration through a watch of its own, and does not say when it has.
const PROPAGATION_MS = 500;

/** Keeps the certificate fresh and the registration in place. */
export class Maintainer {
  /** True from the first pass that left nothing to wait for. */
  isRegistered = false;
  /** Why the last pass did not finish. */
  problem: string | undefined;
  readonly #options: MaintainerOptions;
  #trusted: { caBundle: string; since: number } | undefined;

  constructor(options: MaintainerOptions) {
    this.#options = options;
  }

  /** Rejects with the signal's reason, or with a permanent error at the start. Later errors are logged and retried. */
  async run(signal: AbortSignal): Promise<never> {
    const { source, registrar, onPass } = this.#options;
    const changes = new Notifier();
    const policy = new RetryPolicy();
    let isStale = false;
    const onChange = (): void => {
      isStale = true;
      changes.notify();
    };
    source.follow(onChange, signal);
    registrar?.follow(onChange, signal);
    for (let failures = 0; ;) {
      isStale = false;
      try {
        await this.#pass(signal);
        failures = 0;
        policy.reset();
      } catch (error) {
        signal.throwIfAborted();
        if (!this.isRegistered && !policy.shouldRetry(error)) throw error;
        this.#trusted = undefined;
        this.#report(messageOf(error));
        failures++;
      }
      onPass();
      // Without the right to watch, only a retry notices that a missing object has come.
      const idleMs = Math.min(this.isRegistered ? RESYNC_MS : BACKOFF.maxMs, source.refreshInMs);
      const timeoutMs = Math.max(0, failures > 0 ? backoffDelay(failures, BACKOFF) : idleMs);
      await withDeadline({ signal, timeoutMs, onTimeout() {} }, (waiting) =>
        changes.until(() => isStale, waiting),
      );
      await sleep(MIN_PAUSE_MS, { signal });
    }
  }

  async #pass(signal: AbortSignal): Promise<void> {
    const { source, registrar, serve } = this.#options;
    // Unreadable files must not stop the repair of a registration, so their error waits for the end of the pass.
    const failure = await source
      .refresh((bundle) => this.#trustedFor(bundle), signal)
      .then(
        () => undefined,
        (error: unknown) => ({ error }),
      );
    if (!source.serving) throw failure?.error;
    // It listens before it registers, so that the API server never calls a closed port.
    await serve(source.serving);
    const { caBundle } = source;
    const { changed = false, missing = [] } = (await registrar?.sync(signal)) ?? {};
    await serve(source.serving);
    if (changed || this.#trusted?.caBundle !== caBundle)
      this.#trusted = { caBundle, since: performance.now() };
    if (failure) throw failure.error;
    this.#report(missing.length > 0 ? `Waiting for ${missing.join(' and ')} to be created.` : undefined);
    if (this.isRegistered || missing.length > 0) return;
    if (registrar) await sleep(PROPAGATION_MS, { signal });
    this.isRegistered = true;
  }

  #trustedFor(caBundle: string): number | undefined {
    return this.#trusted?.caBundle === caBundle ? performance.now() - this.#trusted.since : undefined;
  }

  #report(problem: string | undefined): void {
    if (problem && problem !== this.problem) {
      this.#options.logger?.warn({ problem }, 'The webhook certificate or registration is not up to date');
    }
    this.problem = problem;
  }
}
