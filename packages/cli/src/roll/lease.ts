import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { formatKey, getIfExists, Leases, sleep, toMillis } from '@keelson/core';
import { createScope, messageOf, printable } from '@keelson/core/toolkit';
import { LeaderElector, LeadershipLostError } from '@keelson/runtime';
import type { LeaseFlags, RollFlags } from '../flags/flags.ts';
import type { LeaseKey } from '../flags/values.ts';
import { CommandError } from '../outcome.ts';
import { formatDuration } from '../output/text.ts';
import type { Session } from '../session.ts';

// Not the context's namespace: two people with different contexts must meet at one Lease.
const DEFAULT_LEASE: LeaseKey = { namespace: 'kube-system', name: 'keelson-roll' };
const DEFAULT_DURATION_MS = 30_000;
const POLL_MS = 1000;

export interface LeaseStatus extends LeaseKey {
  holder?: string;
  /** An RFC 3339 time, by the holder's clock. */
  renewedAt?: string;
  /** By our clock. If so, the holder has probably died. */
  expired?: boolean;
}

export async function readLease(
  { client, signal }: Session,
  { lease = DEFAULT_LEASE }: LeaseFlags,
): Promise<LeaseStatus> {
  const {
    holderIdentity,
    renewTime,
    leaseDurationSeconds = 0,
  } = (await getIfExists(client, Leases, lease, { signal }))?.spec ?? {};
  if (!holderIdentity) return lease;
  const renewedMs = toMillis(renewTime) ?? 0;
  return {
    ...lease,
    holder: printable(holderIdentity),
    renewedAt: new Date(renewedMs).toISOString(),
    expired: Date.now() > renewedMs + leaseDurationSeconds * 1000,
  };
}

/** Runs `work` while holding the Lease. Until then it says who has it. The Lease is released however `work` ends. */
export async function withLease<T>(
  session: Session,
  flags: RollFlags,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { client, screen, signal } = session;
  const { lease = DEFAULT_LEASE, leaseDuration = DEFAULT_DURATION_MS } = flags;
  const elector = new LeaderElector(client, {
    ...lease,
    identity: `run ${flags.run} on ${hostname()} (pid ${process.pid}, ${randomUUID().slice(0, 8)})`,
    leaseDurationMs: leaseDuration,
    renewDeadlineMs: (leaseDuration * 2) / 3,
    retryPeriodMs: Math.min(2000, leaseDuration / 6),
  });
  const waiting = createScope({ signal });
  const stopWaiting = (): void => {
    waiting.close();
    screen.show([]);
  };
  void showHolder({ ...session, signal: waiting.signal }, flags, elector.identity);
  let working: Promise<T> | undefined;
  try {
    await elector.run(
      async (leadership) => {
        stopWaiting();
        working = work({ ...session, signal: leadership.signal });
        // The elector leaves the Lease to expire if its work rejects.
        await working.catch(() => {});
      },
      { signal },
    );
  } catch (error) {
    if (!(error instanceof LeadershipLostError)) throw error;
    throw new CommandError(
      'lease-lost',
      `${messageOf(error)} The roll has stopped. Run the same command again to resume.`,
    );
  } finally {
    stopWaiting();
  }
  if (!working) throw signal.reason;
  return working;
}

async function showHolder(session: Session, flags: RollFlags, ourIdentity: string): Promise<void> {
  const { screen, signal } = session;
  const startedAt = performance.now();
  let shown: string | undefined;
  while (!signal.aborted) {
    // The elector reports what is wrong with the Lease.
    const lease = await readLease(session, flags).catch(() => undefined);
    if (!signal.aborted && lease?.holder && lease.holder !== ourIdentity) {
      if (lease.holder !== shown)
        screen.print([
          `The Lease ${formatKey(lease)} is held by ${lease.holder}. Waiting until it is released or expires.`,
        ]);
      shown = lease.holder;
      screen.show([`Waiting for the Lease  ${formatDuration(performance.now() - startedAt)}`]);
    }
    await sleep(POLL_MS, { signal }).catch(() => {});
  }
}
