import { formatKey } from '@keelson/core';
import type { DrainPlan, DrainStepResult, PodState } from '@keelson/drain';

/** Where a maintenance stands. It becomes the `Drained` condition and an Event. */
export interface Progress {
  reason: 'NodeNotFound' | 'Blocked' | 'Draining' | 'Failed' | 'Drained';
  message: string;
  remainingPods: number;
}

const SETTLED: PodState[] = ['evicted', 'deleted', 'gone', 'completed', 'skipped', 'unconfirmed'];

export function progressOfPlan(plan: DrainPlan): Progress {
  const remaining = plan.pods.filter((pod) => pod.action !== 'skip').map(formatKey);
  const remainingPods = remaining.length;
  if (plan.verdict !== 'blocked')
    return { reason: 'Draining', message: `Waiting for ${shorten(remaining)} to leave.`, remainingPods };
  const lines = plan.blockers.map(({ pods, budgets, message, remedy }) => {
    const under = budgets.length > 0 ? ` under budget ${shorten(budgets)}` : '';
    return `${shorten(pods)}${under}: ${message}. ${remedy}`;
  });
  return { reason: 'Blocked', message: lines.join('\n'), remainingPods };
}

export function progressOfStep({ done, error, message, report }: DrainStepResult): Progress {
  const remainingPods = report.pods.filter(({ state }) => !SETTLED.includes(state)).length;
  const reason = report.nodeDeleted ? 'NodeNotFound' : done ? 'Drained' : error ? 'Failed' : 'Draining';
  return { reason, message, remainingPods };
}

function shorten(names: string[]): string {
  return names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}
