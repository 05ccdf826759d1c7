import { formatKey, sleep } from '@keelson/core';
import { createScope, messageOf } from '@keelson/core/toolkit';
import { LeaderElector, LeadershipLostError } from '@keelson/runtime';
import type { RollFlags } from '../flags/flags.ts';
import { CommandError } from '../outcome.ts';
import { formatDuration } from '../output/text.ts';
import type { Session } from '../session.ts';
import { DEFAULT_LEASE, identityFor, readLease } from './lease-status.ts';

const DEFAULT_DURATION_MS = 30_000;
const POLL_MS = 1000;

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
    identity: identityFor(flags.run),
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
