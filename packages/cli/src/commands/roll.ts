import { resolve } from 'node:path';
import { messageOf } from '@keelson/core/toolkit';
import { drainOptionsFor, isDryRun } from '../flags/drain-options.ts';
import type { RollFlags } from '../flags/flags.ts';
import { CommandError, type Outcome } from '../outcome.ts';
import { runHook } from '../roll/hook.ts';
import { withLease } from '../roll/lease.ts';
import { planRoll } from '../roll/plan-roll.ts';
import { runNodes } from '../run-nodes.ts';
import type { Session } from '../session.ts';
import { judgePlan } from '../show-plan.ts';

const HOOK_TIMEOUT_MS = 3_600_000;
const HOW_TO_RESUME = 'Run the same command again to resume. keelson status shows what is left.';

export async function roll(session: Session, operands: string[], flags: RollFlags): Promise<Outcome> {
  session.result['nodes'] = [];
  if (isDryRun(flags))
    return judgePlan((session.result['plan'] = (await planRoll(session, operands, flags)).plan), flags);
  // The plan is made under the Lease, as one made during another roll would be out of date.
  return withLease(session, flags, (leading) => planAndRoll(leading, operands, flags)).catch(
    (error: unknown) => {
      throw session.signal.aborted ? new CommandError('interrupted', `Interrupted. ${HOW_TO_RESUME}`) : error;
    },
  );
}

async function planAndRoll(session: Session, operands: string[], flags: RollFlags): Promise<Outcome> {
  const { context, result, screen } = session;
  const { run, exec = '', execTimeout = HOOK_TIMEOUT_MS, kubeconfig } = flags;
  const { nodes, plan, hasNodeOut } = await planRoll(session, operands, flags);
  result['plan'] = plan;
  // Stopping now would leave that node cordoned, and it may be what blocks the others.
  const verdict = judgePlan(plan, hasNodeOut ? { ...flags, allowBlocked: true } : flags);
  if (verdict.reason !== 'done') return verdict;
  screen.print(['']);

  const hooks: Promise<void>[] = [];
  const onDrained = (node: string, { signal }: { signal: AbortSignal }): Promise<void> => {
    const hook = runHook(exec, {
      environment: {
        KEELSON_NODE: node,
        KEELSON_RUN: run,
        KEELSON_CONTEXT: context,
        ...(kubeconfig && { KUBECONFIG: resolve(kubeconfig) }),
      },
      onLine: (line) => screen.print([screen.paint('dim', `${node} | ${line}`)]),
      signal,
    });
    hooks.push(hook);
    return hook.catch((cause: unknown) => {
      throw new Error(`The command for node ${node} ${messageOf(cause)}. The node stays cordoned.`, {
        cause,
      });
    });
  };
  try {
    const outcome = await runNodes(session, `Roll ${run}`, nodes, {
      ...drainOptionsFor('roll', flags),
      awaitReboot: flags.awaitReboot,
      hookTimeoutMs: execTimeout || undefined,
      onDrained,
    });
    return outcome.reason === 'done'
      ? outcome
      : { ...outcome, message: `${outcome.message}\n${HOW_TO_RESUME}` };
  } finally {
    // No command may outlive the Lease.
    await Promise.allSettled(hooks);
  }
}
