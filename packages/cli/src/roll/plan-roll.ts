import { randomUUID } from 'node:crypto';
import { shortList } from '@keelson/core/toolkit';
import { type FleetPlan, getDrainStatus } from '@keelson/drain';
import { findNodes } from '../find-nodes.ts';
import type { RollFlags } from '../flags/flags.ts';
import type { Session } from '../session.ts';
import { showPlan } from '../show-plan.ts';

export interface RollPlan {
  /** Every node of the roll, the finished ones too. */
  nodes: string[];
  /** For the nodes that are still to be drained. */
  plan: FleetPlan;
  /** An earlier call left a node half done. Until that is back, the cluster looks worse than it will be. */
  hasNodeOut: boolean;
}

/** Plans what is left of a roll, and says first if that resumes a run. */
export async function planRoll(session: Session, operands: string[], flags: RollFlags): Promise<RollPlan> {
  const { client, screen, signal } = session;
  const { run: runId } = flags;
  const status = runId === undefined ? undefined : await getDrainStatus(client, { runId, signal });
  const { finished = [], active = [], pending = [] } = status?.runs.find((run) => run.runId === runId) ?? {};
  const marked = new Set([...finished, ...active.map(({ node }) => node), ...pending]);
  // Another pool may use the same ID, so only marks on this roll's nodes count.
  const isResumed = (names: string[]): boolean => names.some((name) => marked.has(name));
  // The command of an earlier call may have deleted nodes.
  const nodes = await findNodes(session, operands, flags, { allowMissing: isResumed(operands) });
  const among = (names: string[]): string[] => {
    const wanted = new Set(names);
    return nodes.filter((name) => wanted.has(name));
  };
  const done = among(finished);
  const out = among(active.filter(({ phase }) => phase !== 'draining').map(({ node }) => node));
  if (isResumed(nodes)) {
    const underWay = out.length > 0 ? `, ${shortList(out)} under way` : '';
    screen.print([`Resuming run ${runId}: ${done.length} of ${nodes.length} finished${underWay}.`]);
  }
  // Every roll is a named run, and so leaves other people's cordons alone. Without an ID, plan a new one.
  const plan = await showPlan(session, 'roll', nodes, { ...flags, run: runId ?? randomUUID() });
  return { nodes, plan, hasNodeOut: among(active.map(({ node }) => node)).length > 0 };
}
