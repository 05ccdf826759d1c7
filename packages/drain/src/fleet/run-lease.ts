import { hostname } from 'node:os';
import type { V1Lease } from '@kubernetes/client-node';
import {
  formatKey,
  isAlreadyExists,
  isConflict,
  isForbidden,
  isNotFound,
  keyOf,
  Leases,
  sleep,
} from '@keelson/core';
import {
  type Decide,
  guardedWrite,
  messageOf,
  nodeCrypto,
  printable,
  retryThroughOutage,
  Semaphore,
} from '@keelson/core/toolkit';
import { RUN } from '../facts/run-marks.ts';
import { type Call, findRun, type FoundRun, leaseNameOf } from './find-run.ts';
import type { FleetClient } from './options.ts';
import { isUnfinished } from './run-record.ts';
import { listRuns, recordNamespaceOf, type StoredRun, termOf, withRecord } from './stored-runs.ts';

const DEFAULT_DURATION_MS = 15_000;
const POLL_MS = 500;
const MAX_CLAIMS = 20;
const MIN_REQUEST_MS = 5000;
const KEEP_RECORDS_MS = 30 * 24 * 3_600_000;

/** Another call has taken the run's turn, so this one must write nothing more. */
export class TurnLost extends Error {}

/**
 * The Lease that holds a run's record. Calls over the same nodes take turns by it: each writes its own Lease and
 * then lists the others, so of two that do so at once, at least one sees the other and steps back.
 */
export class RunLease {
  readonly #client: FleetClient;
  readonly #call: Call;
  readonly #onLost: (error: TurnLost) => void;
  readonly #durationMs: number;
  readonly #identity = `${hostname()} (pid ${process.pid}, ${nodeCrypto().randomUUID().slice(0, 8)})`;
  readonly #writes = new Semaphore(1);
  /** By name: when we first saw each Lease's present version, by our own clock. */
  readonly #firstSeen = new Map<string, { version: string | undefined; at: number }>();
  #stored: StoredRun[] = [];
  #held: { lease: V1Lease; run: FoundRun } | undefined;
  #renewedAt = 0;
  #hasEnded = false;

  constructor(client: FleetClient, call: Call, onLost: (error: TurnLost) => void) {
    this.#onLost = onLost;
    this.#client = client;
    this.#call = call;
    this.#durationMs = call.options.leaseDurationMs ?? DEFAULT_DURATION_MS;
  }

  /** The run as it is stored now. It writes nothing. */
  async look(signal: AbortSignal): Promise<FoundRun> {
    const list = (): Promise<StoredRun[]> => listRuns(this.#client, { ...this.#call.options, signal });
    this.#stored = await retryThroughOutage(list, { signal }).catch((error) => this.#explain(error));
    return findRun(this.#call, this.#stored);
  }

  /** Waits until no other call is working on these nodes, and stores the record. */
  async take(run: FoundRun, onWait: (message: string) => void, signal: AbortSignal): Promise<FoundRun> {
    for (let claims = 0; ; run = await this.look(signal)) {
      const isOurs = run.lease?.spec?.holderIdentity === this.#identity;
      this.#held = run.lease && isOurs ? { lease: run.lease, run } : undefined;
      const rival = this.#liveRival(run);
      if (rival) {
        claims = 0;
        if (isOurs) await this.#update('', signal);
        onWait(`${describeHolder(rival)} Waiting until it ends.`);
        await sleep(POLL_MS * (1 + Math.random()), { signal });
      } else if (isOurs) return run;
      else if (++claims <= MAX_CLAIMS) await this.#claim(run, signal);
      else
        throw new Error(
          `The Lease ${leaseNameOf(this.#call)} does not show what the run writes to it. Check its label ${RUN}.`,
        );
    }
  }

  /** Renews the Lease until the signal aborts. An outage is waited out, and only a lost turn or right rejects. */
  async keep(signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.#durationMs / 3, { signal });
      if (this.#hasEnded) return;
      await this.save(signal);
    }
  }

  /** Makes sure that it is still this call's turn. That costs a request only if a renewal is overdue. */
  async confirm(signal: AbortSignal): Promise<void> {
    if (Date.now() - this.#renewedAt > this.#durationMs / 2) await this.save(signal);
  }

  /** Stores the record as it is now, and renews the Lease. */
  save(signal: AbortSignal): Promise<void> {
    return this.#writes.run(async () => {
      const startedAt = Date.now();
      await this.#update(this.#identity, signal);
      if (Date.now() - this.#renewedAt >= this.#durationMs) {
        // The Lease had run out, so another call may have begun.
        const now = await this.look(signal);
        const rival = this.#liveRival(now);
        if (rival) this.#lose(`${describeHolder(rival)} It began while this call was cut off.`);
        this.#held?.run.rivals.splice(0, Infinity, ...now.rivals);
      }
      this.#renewedAt = startedAt;
    }, signal);
  }

  /** Stores the record and lets the next call begin. Then it deletes the records that nothing will resume, if it may. */
  async end(signal: AbortSignal): Promise<void> {
    this.#hasEnded = true;
    await this.#writes.run(() => this.#update('', signal), signal);
    const { lease, run } = this.#held ?? {};
    const leases = this.#stored
      .filter(({ record }) => record && !isUnfinished(record))
      .map((other) => other.lease)
      .filter((other) => termOf(other).renewedAt < Date.now() - KEEP_RECORDS_MS);
    // Other runs need to know which new nodes are spoken for.
    const isNeeded = [...(run?.record.nodes.values() ?? [])].some(({ out, by }) => out || by);
    if (lease && run?.options.runId === undefined && !isNeeded) leases.push(lease);
    for (const { metadata = {} } of leases) {
      const preconditions = { uid: metadata.uid, resourceVersion: metadata.resourceVersion };
      await this.#client.delete(Leases, keyOf({ metadata }), { preconditions, signal }).catch(() => {});
    }
  }

  /** Whether the write landed shows in the next list. */
  async #claim({ lease, record }: FoundRun, signal: AbortSignal): Promise<void> {
    const metadata = { namespace: recordNamespaceOf(this.#call.options), name: leaseNameOf(this.#call) };
    this.#renewedAt = Date.now();
    const claim = withRecord(this.#heldBy(lease ?? { metadata }, this.#identity), record);
    const write = (): Promise<unknown> =>
      (lease
        ? this.#client.update(Leases, claim, { signal })
        : this.#client.create(Leases, claim, { signal })
      ).catch((error: unknown) => {
        const isOvertaken = lease ? isConflict(error) || isNotFound(error) : isAlreadyExists(error);
        return isOvertaken ? sleep(POLL_MS * Math.random(), { signal }) : Promise.reject(error);
      });
    await retryThroughOutage(write, { signal }).catch((error) => this.#explain(error));
  }

  async #update(holder: string, signal: AbortSignal): Promise<void> {
    const held = this.#held;
    if (!held) return;
    const timeoutMs = Math.max(this.#durationMs / 3, MIN_REQUEST_MS);
    const decide: Decide<V1Lease> = (live) => {
      if (!holder && !live.spec?.holderIdentity) return undefined;
      if (live.spec?.holderIdentity !== this.#identity)
        this.#lose(`Another call has taken over the Lease ${formatKey(keyOf(live))} of this run.`);
      const next = withRecord(this.#heldBy(live, holder), held.run.record);
      return (call) => this.#client.update(Leases, next, { ...call, timeoutMs, urgent: true });
    };
    const write = () => guardedWrite(this.#client, Leases, held.lease, decide, { signal });
    const { object } = await retryThroughOutage(write, { signal }).catch((error: unknown) => {
      if (!isNotFound(error)) return this.#explain(error);
      return this.#lose(`The Lease ${formatKey(keyOf(held.lease))} of this run was deleted.`);
    });
    held.lease = object;
  }

  #heldBy(lease: V1Lease, holderIdentity: string): V1Lease {
    const leaseDurationSeconds = Math.ceil(this.#durationMs / 1000);
    return { ...lease, spec: { ...lease.spec, holderIdentity, leaseDurationSeconds, renewTime: new Date() } };
  }

  #liveRival({ lease, rivals }: FoundRun): V1Lease | undefined {
    const leases = [...(lease ? [lease] : []), ...rivals.map((rival) => rival.lease)];
    // All are looked at, so that their waits run side by side.
    const [live] = leases.filter((one) => this.#isLive(one));
    return live;
  }

  /** The holder's clock may differ from ours, so its word is taken only when the Lease is long overdue. */
  #isLive(lease: V1Lease): boolean {
    const holder = lease.spec?.holderIdentity;
    if (!holder || holder === this.#identity) return false;
    const { name = '', resourceVersion: version } = lease.metadata ?? {};
    const known = this.#firstSeen.get(name);
    const seen = known && known.version === version ? known : { version, at: Date.now() };
    this.#firstSeen.set(name, seen);
    const { renewedAt, durationMs } = termOf(lease);
    return Date.now() < Math.min(seen.at, renewedAt + durationMs) + durationMs;
  }

  #lose(message: string): never {
    const error = new TurnLost(message);
    this.#onLost(error);
    throw error;
  }

  #explain(error: unknown): never {
    if (!isForbidden(error)) throw error;
    throw new Error(
      `A run keeps its record in a Lease. Grant get, list, create, update and delete on leases.coordination.k8s.io ` +
        `in the namespace ${recordNamespaceOf(this.#call.options)}. (${messageOf(error)})`,
      { cause: error },
    );
  }
}

function describeHolder({ metadata, spec }: V1Lease): string {
  return printable(`Run ${metadata?.labels?.[RUN]} is working on these nodes, from ${spec?.holderIdentity}.`);
}
