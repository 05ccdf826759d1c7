import { getDrainStatus } from '@keelson/drain';
import { findNodes } from '../find-nodes.ts';
import { CLUSTER, LEASE, type LeaseFlags, type NodeFlags, SELECTOR } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { summarizeStatus } from '../output/status-summary.ts';
import { readLeaseIfAllowed } from '../roll/lease-status.ts';
import type { Session } from '../session.ts';
import { type Command, onCluster } from './command.ts';

export const status: Command<NodeFlags & LeaseFlags> = {
  summary: 'Show cordons, unfinished runs and unfinished surges',
  groups: { 'Nodes:': [SELECTOR], 'Cluster:': CLUSTER, 'Rolling:': [LEASE] },
  run: onCluster((session, _operands, flags) => showStatus(session, flags)),
};

async function showStatus(session: Session, flags: NodeFlags & LeaseFlags): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  const [found, lease] = await Promise.all([
    getDrainStatus(client, {
      labelSelector: flags.selector,
      recordNamespace: flags.lease?.namespace,
      signal,
    }),
    readLeaseIfAllowed(session, flags),
  ]);
  // A misspelt selector must not read as "nothing is left".
  await findNodes(session, [], flags, { isResumed: found.runs.length > 0 });
  Object.assign(result, { ...found, lease });
  screen.print(summarizeStatus(found, lease, screen));
  return { reason: 'done' };
}
