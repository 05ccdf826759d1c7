import { findNodes } from '../find-nodes.ts';
import { drainOptionsFor, isDryRun } from '../flags/drain-options.ts';
import type { DrainFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { runNodes } from '../run-nodes.ts';
import type { Session } from '../session.ts';
import { judgePlan, showPlan } from '../show-plan.ts';

export async function drain(session: Session, operands: string[], flags: DrainFlags): Promise<Outcome> {
  const { result, screen } = session;
  const job = flags.decommission ? 'decommission' : 'drain';
  result[isDryRun(flags) ? 'plans' : 'nodes'] = [];
  const nodes = await findNodes(session, operands, flags);
  if (isDryRun(flags)) {
    const plan = await showPlan(session, job, nodes, flags);
    const { nodes: plans, ...rest } = plan;
    Object.assign(result, { plans, ...rest });
    return judgePlan(plan, flags);
  }
  if (flags.decommission || flags.failOn || flags.checkEvictions) {
    const plan = (result['plan'] = await showPlan(session, job, nodes, flags));
    const outcome = judgePlan(plan, flags);
    if (outcome.reason !== 'done') return outcome;
    screen.print(['']);
  }
  return runNodes(session, flags.decommission ? 'Decommission' : 'Drain', nodes, drainOptionsFor(job, flags));
}
