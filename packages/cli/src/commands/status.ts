import { getDrainStatus } from '@keelson/drain';
import { findNodes } from '../find-nodes.ts';
import type { LeaseFlags, NodeFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { summarizeStatus } from '../output/status-summary.ts';
import { readLeaseIfAllowed } from '../roll/lease-status.ts';
import type { Session } from '../session.ts';

export async function status(session: Session, flags: NodeFlags & LeaseFlags): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  const [found, lease] = await Promise.all([
    getDrainStatus(client, { labelSelector: flags.selector, signal }),
    readLeaseIfAllowed(session, flags),
    // A misspelt selector must not read as "nothing is left".
    findNodes(session, [], flags),
  ]);
  Object.assign(result, { ...found, lease });
  screen.print(summarizeStatus(found, lease, screen));
  return { reason: 'done' };
}
