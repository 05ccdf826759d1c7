import { DrainError, type DrainNodesOptions, type NodeResult, planDrains } from '@keelson/drain';
import type { Outcome } from './outcome.ts';
import type { Session } from './session.ts';

const TIME_TO_EXPLAIN_MS = 10_000;

/** Gives the reason for a drain or roll that failed. After a timeout behind a budget, a new plan tells slow from blocked. */
export async function explainFailure(
  { client, signal }: Session,
  errors: unknown[],
  message: string,
  results: NodeResult[],
  options: DrainNodesOptions,
): Promise<Outcome> {
  if (results.some(({ failedIn }) => failedIn === 'hook')) return { reason: 'hook-failed', message };
  if (results.some(({ failedIn }) => failedIn === 'settling')) return { reason: 'unsettled', message };
  if (!errors.every(isHeldByCluster))
    return { reason: errors.every(isTimeout) ? 'timeout' : 'failed', message };
  if (errors.length === 0 || !errors.every(isTimeout)) return { reason: 'blocked', message };

  const nodes = errors.map(({ report }) => report.node);
  // Only the budgets are in question, and these nodes alone may lack the label of `groupBy`.
  const planOptions = { ...options, groupBy: undefined, timeoutMs: TIME_TO_EXPLAIN_MS, signal };
  const plan = await planDrains(client, nodes, planOptions).catch(() => undefined);
  const blockers = plan?.nodes.flatMap((node) => node.blockers) ?? [];
  if (blockers.length > 0) {
    const advice = new Set(blockers.map((blocker) => `Blocked: ${blocker.message}. ${blocker.remedy}`));
    return { reason: 'blocked', message: [message, ...advice].join('\n') };
  }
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

/** The cluster's own rules are in the way, not a fault. */
function isHeldByCluster(error: unknown): boolean {
  if (!(error instanceof DrainError)) return false;
  if (error.reason === 'timeout') return error.report.pods.some(({ budgets }) => budgets.length > 0);
  return ['refused', 'returning', 'replacement-not-ready'].includes(error.reason);
}
