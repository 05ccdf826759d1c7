import { checkPodSelector } from '../check-pod-selector.ts';
import { explainInterruption } from '../explain-interruption.ts';
import { findNodes } from '../find-nodes.ts';
import { drainOptionsFor, isDryRun } from '../flags/drain-options.ts';
import {
  DECOMMISSION,
  DRAIN_GROUPS,
  type DrainFlags,
  LEASE,
  NODE_GROUP,
  NODES,
  RUN,
} from '../flags/flags.ts';
import { Gate } from '../gate.ts';
import type { Outcome } from '../outcome.ts';
import { UserCommands } from '../roll/user-commands.ts';
import { resultsOf, runNodes } from '../run-nodes.ts';
import type { Session } from '../session.ts';
import { judgePlan, showPlan } from '../show-plan.ts';
import { checkNodesAreGiven, type Command, onCluster } from './command.ts';

export const drain: Command<DrainFlags> = {
  summary: 'Drain nodes, and leave them cordoned',
  operands: NODES,
  groups: { ...NODE_GROUP, 'Retiring:': [DECOMMISSION, RUN, LEASE], ...DRAIN_GROUPS },
  check: checkNodesAreGiven,
  run: onCluster(planAndDrain),
};

async function planAndDrain(session: Session, operands: string[], flags: DrainFlags): Promise<Outcome> {
  const { result, screen } = session;
  const job = flags.decommission ? 'decommission' : 'drain';
  result[isDryRun(flags) ? 'plans' : 'nodes'] = [];
  // A named run knows which of the names it once had a node for.
  const nodes = await findNodes(session, operands, flags, {
    isResumed: flags.run !== undefined && operands.length > 0,
  });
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
  const commands = new UserCommands(session, flags);
  // A single node was planned just now.
  const planned =
    result['plan'] && (nodes.length > 1 || flags.before) ? ({ job, started: [] } as const) : undefined;
  const gate = new Gate(session, flags, commands, planned);
  try {
    const title = flags.decommission ? 'Decommission' : 'Drain';
    return await runNodes(session, title, nodes, { ...options, ...gate.options() }, flags);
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
        flags,
      ),
    };
  } finally {
    await commands.untilEnded();
    screen.print(warnings().map((warning) => screen.paint('yellow', `Warning: ${warning}.`)));
  }
}
