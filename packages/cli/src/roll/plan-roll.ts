import { shortList } from '@keelson/core/toolkit';
import { type FleetPlan, getDrainStatus, type RunStatus } from '@keelson/drain';
import { findNodes, namesIn } from '../find-nodes.ts';
import type { RollFlags } from '../flags/flags.ts';
import { count } from '../output/text.ts';
import type { Session } from '../session.ts';
import { showPlan } from '../show-plan.ts';

export interface RollPlan {
  /** Every node that is named or selected, the finished ones too. */
  nodes: string[];
  /** For the nodes that are still to be drained. */
  plan: FleetPlan;
  /** The nodes that an earlier call left half done. Until they are back, the cluster looks worse than it will be. */
  started: string[];
}

/** Plans what is left of a roll, and says first if that resumes a run. */
export async function planRoll(session: Session, operands: string[], flags: RollFlags): Promise<RollPlan> {
  const run = await findEarlierCall(session, namesIn(operands), flags);
  const nodes = await findNodes(session, operands, flags, { isResumed: run !== undefined });
  if (run) {
    const out = run.active.filter(({ phase }) => phase !== 'draining').map(({ node }) => node);
    const underWay = out.length > 0 ? `, ${shortList(out)} under way` : '';
    session.screen.print([
      `Resuming run ${run.runId}: ${count(run.finished.length, 'node')} finished${underWay}.`,
    ]);
  }
  const plan = await showPlan(session, 'roll', nodes, flags);
  return { nodes, plan, started: run?.active.map(({ node }) => node) ?? [] };
}

/** Another pool may use the same ID, so only what the run has done to this roll's nodes counts. */
async function findEarlierCall(
  { client, signal }: Session,
  names: string[],
  { run: runId, selector: labelSelector, lease }: RollFlags,
): Promise<RunStatus | undefined> {
  if (runId === undefined) return undefined;
  const { runs } = await getDrainStatus(client, {
    runId,
    labelSelector,
    recordNamespace: lease?.namespace,
    signal,
  });
  const { finished = [], active = [], pending = [] } = runs.find((run) => run.runId === runId) ?? {};
  const named = new Set(names);
  const isOurs = (name: string): boolean => labelSelector !== undefined || named.has(name);
  const own = {
    runId,
    finished: finished.filter(isOurs),
    active: active.filter(({ node }) => isOurs(node)),
    pending: pending.filter(isOurs),
  };
  return own.finished.length + own.active.length + own.pending.length > 0 ? own : undefined;
}
