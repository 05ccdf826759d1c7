import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import {
  type Abortable,
  asKubeError,
  type CallOptions,
  ConnectionError,
  isForbidden,
  KubeError,
  type Logger,
  retryOnConflict,
  sleep,
} from '@keelson/core';
import {
  brandError,
  createScope,
  messageOf,
  onAbort,
  quote,
  RetryPolicy,
  startTimer,
} from '@keelson/core/toolkit';
import { withFields } from '../logging.ts';
import { type LeaseClient, LeaseLock } from './lease-lock.ts';

export interface LeaderElectionOptions {
  /** The Lease's namespace. */
  namespace: string;
  /** The Lease's name. All candidates must use the same one. */
  name: string;
  /** The Lease's `holderIdentity`. Default: the host name and a random suffix. */
  identity?: string | undefined;
  /** How long a standby waits for a lease that is not renewed. Rounded up to seconds. Default 15,000. */
  leaseDurationMs?: number | undefined;
  /** How long a leader keeps working without a renewal. Less than `leaseDurationMs`. Default 10,000. */
  renewDeadlineMs?: number | undefined;
  /** How often the leader renews and a standby checks the Lease. Less than `renewDeadlineMs`. Default 2,000. */
  retryPeriodMs?: number | undefined;
  logger?: Logger | undefined;
}

export interface Leadership {
  /** Aborts when the work should end: because the caller's signal did, or the lease is lost. */
  signal: AbortSignal;
  /** Aborts only when the lease is lost. Whatever still runs must stop at once. */
  lost: AbortSignal;
}

/** The lease could not be renewed in time, or has another holder. Exit the process, and let it be restarted. */
export class LeadershipLostError extends Error {
  static {
    brandError(this, 'LeadershipLostError');
  }
}

/**
 * Elects one leader through a Lease. It can share the Lease with client-go, and compares no clocks.
 *
 * @example
 * const elector = new LeaderElector(client, { namespace: 'default', name: 'reporter' });
 * await elector.run((leadership) => sendReports({ signal: leadership.signal }), { signal });
 */
export class LeaderElector {
  readonly identity: string;
  readonly #lease: string;
  readonly #lock: LeaseLock;
  readonly #renewDeadlineMs: number;
  readonly #retryPeriodMs: number;
  readonly #logger: Logger;
  #hasStarted = false;
  #leadsUntil = -Infinity;

  constructor(client: LeaseClient, options: LeaderElectionOptions) {
    const { namespace, name, identity = `${hostname()}_${randomUUID()}` } = options;
    const { leaseDurationMs = 15_000, renewDeadlineMs = 10_000, retryPeriodMs = 2000 } = options;
    for (const [field, value] of Object.entries({ namespace, name, identity })) {
      if (typeof value !== 'string' || !value) {
        throw new TypeError(`Leader election: ${field} must be a non-empty string, but is ${quote(value)}.`);
      }
    }
    if (!(
      0 < retryPeriodMs &&
      retryPeriodMs < renewDeadlineMs &&
      renewDeadlineMs < leaseDurationMs &&
      leaseDurationMs < Infinity
    )) {
      throw new RangeError(
        `Leader election needs 0 < retryPeriodMs < renewDeadlineMs < leaseDurationMs, but they are ${retryPeriodMs}, ${renewDeadlineMs} and ${leaseDurationMs}.`,
      );
    }
    // A candidate that reads times in whole seconds may overlook our last second of renewals.
    const durationSeconds = Math.ceil(Math.max(leaseDurationMs, renewDeadlineMs + 1000) / 1000);
    this.identity = identity;
    this.#lease = `${namespace}/${name}`;
    this.#lock = new LeaseLock(client, { namespace, name }, identity, durationSeconds);
    this.#renewDeadlineMs = renewDeadlineMs;
    this.#retryPeriodMs = retryPeriodMs;
    this.#logger = withFields(options.logger, { lease: this.#lease, identity });
  }

  /** It reads the clock, so it is right even straight after the process was suspended. */
  get isLeader(): boolean {
    return performance.now() < this.#leadsUntil;
  }

  /**
   * Waits for the lease, and holds it for as long as `work` runs. If `work` resolves, the lease is released; if it
   * rejects, the lease is left to expire. Resolves without calling `work` if the signal aborts first.
   * Rejects with a `LeadershipLostError` once `work` has ended, if the lease was lost.
   */
  async run(work: (leadership: Leadership) => unknown, { signal }: Abortable = {}): Promise<void> {
    if (this.#hasStarted) throw new Error('This elector has already been run. Create a new one.');
    this.#hasStarted = true;
    try {
      await this.#acquire(signal);
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
    if (!signal?.aborted) await this.#lead(work, signal);
    await this.#release();
  }

  async #acquire(signal: AbortSignal | undefined): Promise<void> {
    this.#logger.info({}, 'Waiting for the lease');
    const policy = new RetryPolicy({ isStartupError: () => true });
    for (;;) {
      try {
        if ((await this.#hold(signal, { renewOnly: false })) && this.isLeader) return;
        policy.reset();
      } catch (error) {
        if (!(error instanceof KubeError || error instanceof ConnectionError)) throw error;
        const message = this.#explain(error);
        if (asKubeError(error)?.code === 409) policy.reset();
        else if (!policy.shouldRetry(error)) throw new Error(message, { cause: error });
        this.#logger[asKubeError(error)?.code === 409 ? 'debug' : 'warn']({}, message);
      }
      await sleep(this.#retryPeriodMs * (1 + 0.2 * Math.random()), { signal });
    }
  }

  async #lead(work: (leadership: Leadership) => unknown, signal: AbortSignal | undefined): Promise<void> {
    this.#logger.info({}, 'Became the leader');
    const loss = new AbortController();
    const working = createScope({ signal });
    const renewing = createScope({ signal: loss.signal });
    onAbort(loss.signal, () => working.close(loss.signal.reason));
    const renewals = this.#renew(renewing.signal, (why, cause) => {
      this.#leadsUntil = -Infinity;
      loss.abort(new LeadershipLostError(`Lost the lease ${this.#lease}: ${why}.`, { cause }));
    });
    try {
      await work({ signal: working.signal, lost: loss.signal });
    } catch (error) {
      if (!loss.signal.aborted) throw error;
    } finally {
      working.close();
      renewing.close();
      await renewals;
      this.#leadsUntil = -Infinity;
    }
    loss.signal.throwIfAborted();
  }

  async #renew(signal: AbortSignal, lose: (why: string, cause?: unknown) => void): Promise<void> {
    let lastError: unknown;
    const armDeadline = (): (() => void) =>
      startTimer(this.#leadsUntil - performance.now(), () =>
        lose(`it could not be renewed for ${this.#renewDeadlineMs} ms`, lastError),
      );
    let disarm = armDeadline();
    let pauseMs = this.#retryPeriodMs;
    while (!signal.aborted) {
      try {
        await sleep(Math.min(pauseMs, (this.#leadsUntil - performance.now()) / 2), { signal });
        if (await this.#hold(signal, { renewOnly: true })) {
          disarm();
          disarm = armDeadline();
          pauseMs = this.#retryPeriodMs;
        } else {
          lose('another candidate has taken it');
        }
      } catch (error) {
        if (signal.aborted) break;
        lastError = error;
        pauseMs = this.#retryPeriodMs / 4;
        this.#logger.warn({}, this.#explain(error));
      }
    }
    disarm();
  }

  async #hold(signal: AbortSignal | undefined, mode: { renewOnly: boolean }): Promise<boolean> {
    // Other candidates count from when they see the write, which is never before we began it.
    const startedAt = performance.now();
    const isHeld = await this.#lock.hold(this.#callOptions(signal), mode);
    if (isHeld) this.#leadsUntil = startedAt + this.#renewDeadlineMs;
    return isHeld;
  }

  async #release(): Promise<void> {
    this.#leadsUntil = -Infinity;
    try {
      await retryOnConflict(() => this.#lock.release(this.#callOptions(undefined)), {
        backoff: { attempts: 3 },
      });
    } catch (error) {
      this.#logger.warn(
        { err: error },
        'Could not release the lease, so the next leader waits for it to expire',
      );
    }
  }

  /** The timeout leaves room for a retry when a connection hangs. */
  #callOptions(signal: AbortSignal | undefined): CallOptions {
    return { signal, timeoutMs: this.#renewDeadlineMs / 2, maxRetries: 0, urgent: true };
  }

  #explain(error: unknown): string {
    const advice = isForbidden(error)
      ? 'Grant "get", "create" and "update" on leases.coordination.k8s.io. '
      : '';
    return `Cannot hold the lease ${this.#lease}. ${advice}(${messageOf(error)})`;
  }
}
