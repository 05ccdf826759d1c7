import { formatKey } from '@keelson/core';
import type { DrainPlan } from '@keelson/drain';

/** Where a maintenance stands. It becomes the `Drained` condition and an Event. */
export interface Progress {
  reason: 'NodeNotFound' | 'Blocked' | 'Draining' | 'Failed' | 'Drained';
  message: string;
  remainingPods: number;
}

export const DRAINED: Progress = {
  reason: 'Drained',
  message: 'The node is ready for maintenance.',
  remainingPods: 0,
};

export function progressOf(plan: DrainPlan): Progress {
  const remaining = plan.pods.filter((pod) => pod.action !== 'skip').map(formatKey);
  const remainingPods = remaining.length;
  if (plan.nodeDeleted) {
    return { reason: 'NodeNotFound', message: `There is no node named ${plan.node}.`, remainingPods };
  }
  if (plan.verdict === 'blocked') {
    const lines = plan.blockers.map(({ pods, budgets, message, remedy }) => {
      const under = budgets.length > 0 ? ` under budget ${shorten(budgets)}` : '';
      return `${shorten(pods)}${under}: ${message}. ${remedy}`;
    });
    return { reason: 'Blocked', message: lines.join('\n'), remainingPods };
  }
  return { reason: 'Draining', message: `Waiting for ${shorten(remaining)} to leave.`, remainingPods };
}

function shorten(names: string[]): string {
  return names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}
