import { resolve } from 'node:path';
import { messageOf } from '@keelson/core/toolkit';
import { explainInterruption } from '../explain-interruption.ts';
import { drainOptionsFor, isDryRun } from '../flags/drain-options.ts';
import type { RollFlags } from '../flags/flags.ts';
import { CommandError, type Outcome } from '../outcome.ts';
import { runHook } from '../roll/hook.ts';
import { withLease } from '../roll/lease.ts';
import { describeNextStep } from '../roll/next-step.ts';
import { planRoll } from '../roll/plan-roll.ts';
import { resultsOf, runNodes } from '../run-nodes.ts';
import type { Session } from '../session.ts';
import { judgePlan } from '../show-plan.ts';

const HOOK_TIMEOUT_MS = 3_600_000;

export async function roll(session: Session, operands: string[], flags: RollFlags): Promise<Outcome> {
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
        await explainInterruption(session, started),
        ...describeNextStep(results, { isInterrupted: true }),
      ];
      throw new CommandError('interrupted', lines.join('\n'));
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
      hookTimeoutMs: execTimeout || undefined,
      onDrained,
    });
    if (outcome.reason === 'done') return outcome;
    const nextStep = describeNextStep(resultsOf(session), { isInterrupted: false });
    return { ...outcome, message: [outcome.message, ...nextStep].join('\n') };
  } finally {
    // No command may outlive the Lease.
    await Promise.allSettled(hooks);
  }
}
