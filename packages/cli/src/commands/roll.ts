import { explainInterruption } from '../explain-interruption.ts';
import { drainOptionsFor, isDryRun } from '../flags/drain-options.ts';
import { DRAIN_GROUPS, NODE_GROUP, NODES, type RollFlags, ROLLING } from '../flags/flags.ts';
import { Gate } from '../gate.ts';
import { CommandError, type Outcome } from '../outcome.ts';
import { withLease } from '../roll/lease.ts';
import { describeNextStep } from '../roll/next-step.ts';
import { planRoll } from '../roll/plan-roll.ts';
import { UserCommands } from '../roll/user-commands.ts';
import { resultsOf, runNodes } from '../run-nodes.ts';
import type { Session } from '../session.ts';
import { judgePlan } from '../show-plan.ts';
import { checkNodesAreGiven, type Command, onCluster } from './command.ts';

export const roll: Command<RollFlags> = {
  summary: 'Drain each node, run a command, and uncordon or replace it',
  operands: NODES,
  groups: { 'Rolling:': ROLLING, ...NODE_GROUP, ...DRAIN_GROUPS },
  notes: `Example:
  keelson roll -l pool=web --run kernel-6.12 --await-reboot \\
    --exec 'ssh "$KEELSON_NODE" sudo shutdown -r +1'`,
  check,
  run: onCluster(rollNodes),
};

function check(operands: string[], flags: RollFlags): void {
  checkNodesAreGiven(operands, flags);
  const { run, exec, awaitReboot } = flags;
  const missing = [run === undefined && '--run ID', exec === undefined && '--exec COMMAND'].filter(Boolean);
  if (missing.length > 0)
    throw new CommandError(
      'usage',
      `roll needs ${missing.join(' and ')}. To only see what it would do, use plan.`,
    );
  if (awaitReboot === undefined && !isDryRun(flags)) {
    throw new CommandError(
      'usage',
      'roll needs --await-reboot if the command reboots or replaces the node, or --await-reboot=false if the node is ready for pods as soon as the command returns.',
    );
  }
}

async function rollNodes(session: Session, operands: string[], flags: RollFlags): Promise<Outcome> {
  session.result['nodes'] = [];
  if (isDryRun(flags))
    return judgePlan((session.result['plan'] = (await planRoll(session, operands, flags)).plan), flags);
  // The plan is made under the Lease, as one made during another roll would be out of date.
  return withLease(session, flags, (leading) => planAndRoll(leading, operands, flags)).catch(
    async (error: unknown) => {
      if (!session.signal.aborted) throw error;
      const results = resultsOf(session);
      if (results.length === 0) throw new CommandError('interrupted', 'Interrupted. No node was changed.');
      const started = results.filter(({ outcome }) => outcome === 'failed').map(({ node }) => node);
      const lines = [
        await explainInterruption(session, started, flags),
        ...describeNextStep(results, flags, { isInterrupted: true }),
      ];
      throw new CommandError('interrupted', lines.join('\n'));
    },
  );
}

async function planAndRoll(session: Session, operands: string[], flags: RollFlags): Promise<Outcome> {
  const { nodes, plan, started } = await planRoll(session, operands, flags);
  session.result['plan'] = plan;
  // Stopping now would leave a started node cordoned, and it may be what blocks the others.
  const verdict = judgePlan(plan, started.length > 0 ? { ...flags, allowBlocked: true } : flags);
  if (verdict.reason !== 'done') return verdict;
  session.screen.print(['']);

  const commands = new UserCommands(session, flags);
  const gate = new Gate(session, flags, commands, { job: 'roll', started });
  try {
    const options = { ...drainOptionsFor('roll', flags), ...commands.hook(), ...gate.options() };
    const outcome = await runNodes(session, `Roll ${flags.run}`, nodes, options, flags);
    if (outcome.reason === 'done') return outcome;
    const nextStep = describeNextStep(resultsOf(session), flags, { isInterrupted: false });
    return { ...outcome, message: [outcome.message, ...nextStep].join('\n') };
  } finally {
    // No command may outlive the Lease.
    await commands.untilEnded();
  }
}
