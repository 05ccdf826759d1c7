import { formatKey, mapConcurrently } from '@keelson/core';
import { messageOf, printable, shortList } from '@keelson/core/toolkit';
import { getDrainStatus, uncordonNode } from '@keelson/drain';
import { findNodes } from '../find-nodes.ts';
import type { LeaseFlags, NodeFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { nodesInUse, readLeaseIfAllowed } from '../roll/lease-status.ts';
import type { Session } from '../session.ts';

interface Uncordoned {
  node: string;
  outcome: 'restored' | 'unchanged' | 'still-cordoned' | 'in-use' | 'failed' | 'not-started';
  message?: string;
}

const CONCURRENT_NODES = 5;
const WORDS: Record<Uncordoned['outcome'], string> = {
  restored: 'restored',
  unchanged: 'nothing to undo',
  'still-cordoned': 'still cordoned by someone else',
  'in-use': 'left alone, because a roll is using it',
  failed: 'failed',
  'not-started': 'not started',
};

export async function uncordon(
  session: Session,
  operands: string[],
  flags: NodeFlags & LeaseFlags,
): Promise<Outcome> {
  const { result, screen, signal } = session;
  result['nodes'] = [];
  const names = await findNodes(session, operands, flags);
  const nodes = (result['nodes'] = names.map((node): Uncordoned => ({ node, outcome: 'not-started' })));
  const { inUse, refusal } = await findLiveRoll(session, names, flags);
  const restore = async (entry: Uncordoned): Promise<void> => {
    Object.assign(
      entry,
      inUse.has(entry.node) ? { outcome: 'in-use' } : await restoreNode(session, entry.node),
    );
    screen.print([`${entry.node}: ${WORDS[entry.outcome]}`]);
  };
  await mapConcurrently(nodes, restore, { concurrency: CONCURRENT_NODES, signal });
  signal.throwIfAborted();
  const failed = nodes.filter(({ outcome }) => outcome === 'failed');
  const held = nodes.filter(({ outcome }) => outcome === 'still-cordoned').map(({ node }) => node);
  const problems = [
    ...failed.map(({ node, message }) => `${node}: ${message}`),
    ...refusal,
    ...(held.length > 0
      ? [
          `Someone else has cordoned ${shortList(held)}. keelson status says who, and kubectl uncordon lifts any cordon.`,
        ]
      : []),
  ];
  if (problems.length === 0) return { reason: 'done' };
  return { reason: failed.length > 0 ? 'failed' : 'blocked', message: problems.join('\n') };
}

async function restoreNode({ client, signal }: Session, name: string): Promise<Omit<Uncordoned, 'node'>> {
  try {
    const { node, changed } = await uncordonNode(client, name, { signal });
    return { outcome: node?.spec?.unschedulable ? 'still-cordoned' : changed ? 'restored' : 'unchanged' };
  } catch (error) {
    return { outcome: 'failed', message: printable(messageOf(error)) };
  }
}

/** Those of the nodes that a live roll has marked. Pods would start on one that it is about to reboot. */
async function findLiveRoll(
  session: Session,
  names: string[],
  flags: LeaseFlags,
): Promise<{ inUse: Set<string>; refusal: string[] }> {
  const { client, screen, signal } = session;
  const lease = await readLeaseIfAllowed(session, flags);
  if (!lease)
    screen.print(['Could not check whether a roll is under way, without the right to get the Lease.']);
  if (!lease?.holder || lease.expired) return { inUse: new Set(), refusal: [] };
  const runOf = nodesInUse((await getDrainStatus(client, { signal })).runs, lease);
  const inUse = names.filter((name) => runOf.has(name));
  const runs = [...new Set(inUse.map((name) => runOf.get(name)))].join(', ');
  const refusal = [
    `Run ${runs} is using ${shortList(inUse)}: the Lease ${formatKey(lease)} is held by ${lease.holder}.`,
    'Stop that roll or let it finish, and try again. If it was killed, wait until its Lease has expired.',
  ];
  return { inUse: new Set(inUse), refusal: inUse.length > 0 ? refusal : [] };
}
