import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { getIfExists, isForbidden, Leases, toMillis } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import type { RunStatus } from '@keelson/drain';
import type { LeaseFlags } from '../flags/flags.ts';
import type { LeaseKey } from '../flags/values.ts';
import type { Session } from '../session.ts';

// Not the context's namespace: two people with different contexts must meet at one Lease.
export const DEFAULT_LEASE: LeaseKey = { namespace: 'kube-system', name: 'keelson-roll' };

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

export function readLeaseIfAllowed(session: Session, flags: LeaseFlags): Promise<LeaseStatus | null> {
  return readLease(session, flags).catch((error: unknown) =>
    isForbidden(error) ? null : Promise.reject(error),
  );
}

export function identityFor(runId: string | undefined): string {
  return `run ${runId} on ${hostname()} (pid ${process.pid}, ${randomUUID().slice(0, 8)})`;
}

/** Who is working on the run, by its own Lease or by the roll's. A holder that names no run may be working on any. */
export function holderOf({ runId, holder }: RunStatus, lease: LeaseStatus | null): string | undefined {
  if (holder !== undefined || !lease?.holder || lease.expired) return holder;
  return (/^run (\S+) on /.exec(lease.holder)?.[1] ?? runId) === runId ? lease.holder : undefined;
}

/** The nodes that the run has yet to finish, if it is live. */
export function nodesInUse(run: RunStatus, lease: LeaseStatus | null): string[] {
  return holderOf(run, lease) ? [...run.active.map(({ node }) => node), ...run.pending] : [];
}
