import { mapConcurrently } from '@keelson/core';
import { messageOf, printable } from '@keelson/core/toolkit';
import { uncordonNode } from '@keelson/drain';
import { findNodes } from '../find-nodes.ts';
import type { NodeFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { shortList } from '../output/text.ts';
import type { Session } from '../session.ts';

interface Uncordoned {
  node: string;
  outcome: 'restored' | 'unchanged' | 'still-cordoned' | 'failed' | 'not-started';
  message?: string;
}

const CONCURRENT_NODES = 5;
const WORDS: Record<Uncordoned['outcome'], string> = {
  restored: 'restored',
  unchanged: 'nothing to undo',
  'still-cordoned': 'still cordoned by someone else',
  failed: 'failed',
  'not-started': 'not started',
};

export async function uncordon(session: Session, operands: string[], flags: NodeFlags): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  result['nodes'] = [];
  const names = await findNodes(session, operands, flags);
  const nodes = (result['nodes'] = names.map((node): Uncordoned => ({ node, outcome: 'not-started' })));
  const restore = async (entry: Uncordoned): Promise<void> => {
    try {
      const { node, changed } = await uncordonNode(client, entry.node, { signal });
      entry.outcome = node?.spec?.unschedulable ? 'still-cordoned' : changed ? 'restored' : 'unchanged';
    } catch (error) {
      Object.assign(entry, { outcome: 'failed', message: printable(messageOf(error)) });
    }
    screen.print([`${entry.node}: ${WORDS[entry.outcome]}`]);
  };
  await mapConcurrently(nodes, restore, { concurrency: CONCURRENT_NODES, signal });
  signal.throwIfAborted();
  const failed = nodes.filter(({ outcome }) => outcome === 'failed');
  if (failed.length > 0)
    return { reason: 'failed', message: failed.map(({ node, message }) => `${node}: ${message}`).join('\n') };
  const held = nodes.filter(({ outcome }) => outcome === 'still-cordoned').map(({ node }) => node);
  if (held.length === 0) return { reason: 'done' };
  return {
    reason: 'blocked',
    message: `Someone else has cordoned ${shortList(held)}. keelson status says who, and kubectl uncordon lifts any cordon.`,
  };
}
