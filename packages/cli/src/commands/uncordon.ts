import { mapConcurrently } from '@keelson/core';
import { messageOf, printable, shortList } from '@keelson/core/toolkit';
import { abandonRun, getDrainStatus, uncordonNode } from '@keelson/drain';
import { findNodes } from '../find-nodes.ts';
import { flag, LEASE, type LeaseFlags, NODE_GROUP, type NodeFlags, NODES } from '../flags/flags.ts';
import * as values from '../flags/values.ts';
import type { Outcome } from '../outcome.ts';
import { uncordonCommand } from '../output/text.ts';
import { holderOf, nodesInUse, readLeaseIfAllowed } from '../roll/lease-status.ts';
import type { Session } from '../session.ts';
import { checkNodesAreGiven, type Command, onCluster } from './command.ts';

interface UncordonFlags extends NodeFlags, LeaseFlags {
  run?: string;
  force?: boolean;
}

interface Uncordoned {
  node: string;
  outcome: 'restored' | 'unchanged' | 'still-cordoned' | 'in-use' | 'failed' | 'not-started';
  message?: string;
  /** With `still-cordoned`: the run whose cordon it is. */
  heldBy?: string;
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

export const uncordon: Command<UncordonFlags> = {
  summary: 'Undo what drains and rolls left on nodes',
  operands: NODES,
  groups: {
    'Runs:': [
      flag('--run <ID>', "Lift this run's cordons too. Without nodes, give the whole run up", values.runId),
      flag('--force', 'Lift the cordon of any run that has stopped'),
      LEASE,
    ],
    ...NODE_GROUP,
  },
  check(operands, flags) {
    if (!isWholeRun(operands, flags)) checkNodesAreGiven(operands, flags);
  },
  run: onCluster((session, operands, flags) => {
    session.result['nodes'] = [];
    return isWholeRun(operands, flags) ? giveUp(session, flags) : uncordonNodes(session, operands, flags);
  }),
};

function isWholeRun(operands: string[], { run, selector }: UncordonFlags): boolean {
  return run !== undefined && selector === undefined && operands.length === 0;
}

async function giveUp(session: Session, flags: UncordonFlags): Promise<Outcome> {
  const { client, result, screen, signal } = session;
  const { run: runId = '', lease } = flags;
  const { refusal } = await findLiveRuns(session, (_node, run) => run === runId, flags);
  if (refusal.length > 0) return { reason: 'blocked', message: refusal.join('\n') };
  const { restored } = await abandonRun(client, runId, { recordNamespace: lease?.namespace, signal });
  result['nodes'] = restored.map((node): Uncordoned => ({ node, outcome: 'restored' }));
  screen.print([...restored.map((node) => `${node}: restored`), `Run ${runId} is given up.`]);
  return { reason: 'done' };
}

async function uncordonNodes(session: Session, operands: string[], flags: UncordonFlags): Promise<Outcome> {
  const { result, screen, signal } = session;
  const names = await findNodes(session, operands, flags);
  const nodes = (result['nodes'] = names.map((node): Uncordoned => ({ node, outcome: 'not-started' })));
  const { inUse, refusal } = await findLiveRuns(session, (node) => names.includes(node), flags);
  const restore = async (entry: Uncordoned): Promise<void> => {
    Object.assign(
      entry,
      inUse.has(entry.node) ? { outcome: 'in-use' } : await restoreNode(session, entry.node, flags),
    );
    screen.print([`${entry.node}: ${WORDS[entry.outcome]}`]);
  };
  await mapConcurrently(nodes, restore, { concurrency: CONCURRENT_NODES, signal });
  signal.throwIfAborted();
  const failed = nodes.filter(({ outcome }) => outcome === 'failed');
  const held = nodes
    .filter(({ outcome, heldBy }) => outcome === 'still-cordoned' && !heldBy)
    .map(({ node }) => node);
  const problems = [
    ...failed.map(({ node, message }) => `${node}: ${message}`),
    ...refusal,
    ...[...new Set(nodes.flatMap(({ heldBy }) => heldBy ?? []))].map((runId) => {
      const own = nodes.filter(({ heldBy }) => heldBy === runId).map(({ node }) => node);
      return `Run ${runId} has cordoned ${shortList(own)}. To lift that, name it: ${uncordonCommand(own, runId)}`;
    }),
    ...(held.length > 0
      ? [
          `Someone else has cordoned ${shortList(held)}. keelson status says who, and kubectl uncordon lifts any cordon.`,
        ]
      : []),
  ];
  if (problems.length === 0) return { reason: 'done' };
  return { reason: failed.length > 0 ? 'failed' : 'blocked', message: problems.join('\n') };
}

async function restoreNode(
  { client, signal }: Session,
  name: string,
  { run: runId, force }: UncordonFlags,
): Promise<Omit<Uncordoned, 'node'>> {
  try {
    const { node, changed, heldBy } = await uncordonNode(client, name, { runId, force, signal });
    if (heldBy) return { outcome: 'still-cordoned', heldBy };
    return { outcome: node?.spec?.unschedulable ? 'still-cordoned' : changed ? 'restored' : 'unchanged' };
  } catch (error) {
    return { outcome: 'failed', message: printable(messageOf(error)) };
  }
}

/** The wanted nodes that a live run has yet to finish. Pods would start on one that it is about to reboot. */
async function findLiveRuns(
  session: Session,
  isWanted: (node: string, runId: string) => boolean,
  flags: LeaseFlags,
): Promise<{ inUse: Set<string>; refusal: string[] }> {
  const { client, screen, signal } = session;
  const [lease, { runs, warnings }] = await Promise.all([
    readLeaseIfAllowed(session, flags),
    getDrainStatus(client, { recordNamespace: flags.lease?.namespace, signal }),
  ]);
  if (!lease && warnings)
    screen.print(['Could not check whether a roll is under way, without the right to read Leases.']);
  const used = runs
    .map((run) => ({ run, nodes: nodesInUse(run, lease).filter((node) => isWanted(node, run.runId)) }))
    .filter(({ nodes }) => nodes.length > 0);
  const refusal = used.map(
    ({ run, nodes }) => `Run ${run.runId} is using ${shortList(nodes)}, from ${holderOf(run, lease)}.`,
  );
  if (refusal.length > 0)
    refusal.push(
      'Stop that roll or let it finish, and try again. If it was killed, wait until its Lease has expired.',
    );
  return { inUse: new Set(used.flatMap(({ nodes }) => nodes)), refusal };
}
