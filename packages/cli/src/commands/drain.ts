import { checkPodSelector } from '../check-pod-selector.ts';
import { explainInterruption } from '../explain-interruption.ts';
import { findNodes } from '../find-nodes.ts';
import { drainOptionsFor, isDryRun } from '../flags/drain-options.ts';
import type { DrainFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { resultsOf, runNodes } from '../run-nodes.ts';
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
  // A plan has warned already.
  const { options, warnings } = checkPodSelector(
    drainOptionsFor(job, flags),
    result['plan'] ? undefined : flags.podSelector,
  );
  try {
    return await runNodes(session, flags.decommission ? 'Decommission' : 'Drain', nodes, options);
  } catch (error) {
    if (!session.signal.aborted) throw error;
    const touched = resultsOf(session).filter(
      ({ outcome, skipped }) => !skipped && (options.cordonFirst || outcome !== 'not-started'),
    );
    return {
      reason: 'interrupted',
      message: await explainInterruption(
        session,
        touched.map(({ node }) => node),
      ),
    };
  } finally {
    screen.print(warnings().map((warning) => screen.paint('yellow', `Warning: ${warning}.`)));
  }
}
