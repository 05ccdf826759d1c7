import { DrainError, type DrainNodesOptions, type FleetReport, planDrains } from '@keelson/drain';
import type { DrainFlags } from './flags/flags.ts';
import { CommandError, type Outcome } from './outcome.ts';
import { describeFailure } from './output/failure.ts';
import type { Session } from './session.ts';
import { describeBlockers } from './show-plan.ts';

const TIME_TO_EXPLAIN_MS = 10_000;

/** Gives the reason for a drain or roll that failed. After a timeout behind a budget, a new plan tells slow from blocked. */
export async function explainFailure(
  { client, signal }: Session,
  { errors, report }: { errors: unknown[]; report: FleetReport },
  options: DrainNodesOptions,
  flags: DrainFlags,
): Promise<Outcome> {
  const message = describeFailure(report, errors, flags).join('\n');
  const failedIn = new Set(report.nodes.map((node) => node.failedIn));
  const gate = errors.find((error) => error instanceof CommandError);
  if (failedIn.has('hook')) return { reason: 'hook-failed', message };
  if (failedIn.has('settling')) return { reason: 'unsettled', message };
  if (report.nodes.some(({ code }) => code === 'not-replaced')) return { reason: 'not-replaced', message };
  if (gate) return { reason: gate.reason, message };
  if (flags.failOn?.includes('outage') && errors.some(isOverDowntime)) return { reason: 'outage', message };
  if (!errors.every(isHeldByCluster))
    return { reason: errors.every(isTimeout) ? 'timeout' : 'failed', message };
  if (errors.length === 0 || !errors.every(isTimeout)) return { reason: 'blocked', message };

  const nodes = errors.map((error) => error.report.node);
  // Only the budgets are in question, and these nodes alone may lack the label of `groupBy`.
  const planOptions = { ...options, groupBy: undefined, timeoutMs: TIME_TO_EXPLAIN_MS, signal };
  const plan = await planDrains(client, nodes, planOptions).catch(() => undefined);
  const blockers = plan ? describeBlockers(plan) : [];
  if (blockers.length > 0) return { reason: 'blocked', message: [message, ...blockers].join('\n') };
  const sawBudgets = plan?.nodes.some(({ pods }) => pods.some(({ budgets }) => budgets.length > 0));
  if (plan && (sawBudgets || plan.verdict === 'ready'))
    return {
      reason: 'slow',
      message: `${message}\nSlow, not blocked: the budget can still open. Run again, or raise --timeout.`,
    };
  return {
    reason: 'unknown',
    message: `${message}\nCould not tell whether the budget will open. Try keelson plan.`,
  };
}

function isTimeout(error: unknown): error is DrainError {
  return error instanceof DrainError && error.reason === 'timeout';
}

function isOverDowntime(error: unknown): boolean {
  return (
    error instanceof DrainError && error.report.pods.some(({ refusals }) => refusals?.includes('downtime'))
  );
}

/** The cluster's own rules are in the way, not a fault. */
function isHeldByCluster(error: unknown): boolean {
  if (!(error instanceof DrainError)) return false;
  if (error.reason === 'timeout') return error.report.pods.some(({ budgets }) => budgets.length > 0);
  return ['refused', 'returning', 'replacement-not-ready'].includes(error.reason);
}
