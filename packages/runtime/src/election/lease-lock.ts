import { type CallOptions, getIfExists, type KubeClient, Leases, toMillis } from '@keelson/core';
import type { V1Lease, V1LeaseSpec } from '@kubernetes/client-node';

export type LeaseClient = Pick<KubeClient, 'get' | 'create' | 'update'>;

/** One candidate's view of a Lease. Expiry is judged by how long the record has not changed, on our own clock. */
export class LeaseLock {
  readonly #client: LeaseClient;
  readonly #key: { namespace: string; name: string };
  readonly #identity: string;
  readonly #durationSeconds: number;
  /** The result of our last write, which saves the next one a read. */
  #written: V1Lease | undefined;
  /** Distinguishes our term from that of another process with the same identity. */
  #acquireTime: Date | undefined;
  #otherHolder: { record: string; expiresAt: number; durationMs: number } | undefined;

  constructor(
    client: LeaseClient,
    key: { namespace: string; name: string },
    identity: string,
    durationSeconds: number,
  ) {
    this.#client = client;
    this.#key = key;
    this.#identity = identity;
    this.#durationSeconds = durationSeconds;
  }

  /** Acquires or renews the lease. False if another holds it; with `renewOnly`, also if another has held it. */
  async hold(options: CallOptions, { renewOnly }: { renewOnly: boolean }): Promise<boolean> {
    const lease = this.#written ?? (await this.#read(options));
    this.#written = undefined;
    // Unlike the wall clock this always moves, so every renewal is a change that other candidates see.
    const now = new Date(performance.timeOrigin + performance.now());
    let leaseTransitions = lease?.spec?.leaseTransitions ?? 0;
    if (!this.#isOurs(lease)) {
      if (renewOnly ? lease : !this.#isFree(lease)) return false;
      if (lease) leaseTransitions++;
      this.#acquireTime = now;
    }
    const spec: V1LeaseSpec = {
      ...lease?.spec,
      holderIdentity: this.#identity,
      leaseDurationSeconds: this.#durationSeconds,
      acquireTime: this.#acquireTime ?? now,
      renewTime: now,
      leaseTransitions,
    };
    this.#written = lease
      ? await this.#client.update(Leases, { ...lease, spec }, options)
      : await this.#client.create(Leases, { metadata: this.#key, spec }, options);
    return true;
  }

  /** Leaves the lease without a holder, as client-go does, if it is ours. */
  async release(options: CallOptions): Promise<void> {
    const lease = this.#acquireTime && (await this.#read(options));
    if (!lease || !this.#isOurs(lease)) return;
    const spec = { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1 };
    await this.#client.update(Leases, { ...lease, spec }, options);
  }

  #read(options: CallOptions): Promise<V1Lease | undefined> {
    return getIfExists(this.#client, Leases, this.#key, options);
  }

  #isOurs(lease: V1Lease | undefined): boolean {
    return (
      this.#acquireTime !== undefined &&
      lease?.spec?.holderIdentity === this.#identity &&
      toMillis(lease.spec.acquireTime) === this.#acquireTime.getTime()
    );
  }

  #isFree(lease: V1Lease | undefined): boolean {
    if (lease && !lease.spec?.holderIdentity) this.#otherHolder = undefined;
    // A lease that was deleted under its holder is not free: the holder does not know yet.
    else if (lease || this.#otherHolder) {
      const record = JSON.stringify(lease?.spec ?? null);
      if (record !== this.#otherHolder?.record) {
        const seconds = lease?.spec?.leaseDurationSeconds;
        const durationMs = seconds
          ? seconds * 1000
          : (this.#otherHolder?.durationMs ?? this.#durationSeconds * 1000);
        this.#otherHolder = { record, durationMs, expiresAt: performance.now() + durationMs };
      }
    }
    return !this.#otherHolder || performance.now() >= this.#otherHolder.expiresAt;
  }
}
