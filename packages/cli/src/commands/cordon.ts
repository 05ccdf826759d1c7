import { mapConcurrently } from '@keelson/core';
import { messageOf, printable } from '@keelson/core/toolkit';
import { cordonNode } from '@keelson/drain';
import { findNodes } from '../find-nodes.ts';
import { NODE_GROUP, NODES, type NodeFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import type { Session } from '../session.ts';
import { checkNodesAreGiven, type Command, onCluster } from './command.ts';

interface Cordoned {
  node: string;
  outcome: 'cordoned' | 'unchanged' | 'missing' | 'failed' | 'not-started';
  message?: string;
}

const CONCURRENT_NODES = 5;
const WORDS: Partial<Record<Cordoned['outcome'], string>> = { unchanged: 'already cordoned' };

export const cordon: Command<NodeFlags> = {
  summary: 'Keep new pods off nodes, until uncordon',
  operands: NODES,
  groups: NODE_GROUP,
  check: checkNodesAreGiven,
  run: onCluster(cordonNodes),
};

async function cordonNodes(session: Session, operands: string[], flags: NodeFlags): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  result['nodes'] = [];
  const names = await findNodes(session, operands, flags);
  const nodes = (result['nodes'] = names.map((node): Cordoned => ({ node, outcome: 'not-started' })));
  const cordonOne = async (entry: Cordoned): Promise<void> => {
    try {
      const { node, changed } = await cordonNode(client, entry.node, { signal, ignoreMissing: true });
      entry.outcome = !node ? 'missing' : changed ? 'cordoned' : 'unchanged';
    } catch (error) {
      Object.assign(entry, { outcome: 'failed', message: printable(messageOf(error)) });
    }
    screen.print([`${entry.node}: ${WORDS[entry.outcome] ?? entry.outcome}`]);
  };
  await mapConcurrently(nodes, cordonOne, { concurrency: CONCURRENT_NODES, signal });
  signal.throwIfAborted();
  const problems = nodes.flatMap(({ node, message }) => (message ? `${node}: ${message}` : []));
  return problems.length === 0 ? { reason: 'done' } : { reason: 'failed', message: problems.join('\n') };
}
