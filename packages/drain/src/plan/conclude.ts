import { formatKey } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { groupBy } from '../facts/group-by.ts';
import { optionsThatAllow } from '../filters/status.ts';
import type { Entry } from './entry.ts';
import type { DrainBlocker, DrainPlan, Obstacle, PlannedPod, PlannedWorkload } from './plan.ts';
import { describeRemedies, REMOVE_OR_SKIP } from './remedies.ts';

interface Context {
  workloadOf: (entry: Entry) => PlannedWorkload | undefined;
  comesBack: boolean;
}

/** One node's part of the plan, once nothing more changes. */
export function concludeNode(
  entries: readonly Entry[],
  context: Context,
): Pick<DrainPlan, 'verdict' | 'risk' | 'pods' | 'blockers'> {
  const pods = entries.map(({ planned, failure, obstacle = failure }): PlannedPod => {
    const message = obstacle?.message ?? planned.message;
    const { placement } = planned;
    return {
      ...planned,
      ...(obstacle && { verdict: 'blocked' }),
      ...(message && { message: printable(message) }),
      ...(placement && { placement: { ...placement, reasons: placement.reasons.map(printable) } }),
      warnings: planned.warnings.map(printable),
    };
  });
  const held = entries.flatMap(({ planned, obstacle, failure }) =>
    [obstacle, failure].flatMap((cause) =>
      cause ? { cause: JSON.stringify(cause), name: formatKey(planned) } : [],
    ),
  );
  const blockers = [...groupBy(held, ({ cause }) => cause)].map(([cause, group]): DrainBlocker => {
    const { budgets = [], message, ...obstacle } = JSON.parse(cause) as Obstacle;
    const options = optionsThatAllow(obstacle.refusals ?? []);
    const words = options ? { 'allow-or-skip': `pass ${options}, ${REMOVE_OR_SKIP}` } : {};
    const remedy = describeRemedies(obstacle.remedies, words);
    return { ...obstacle, pods: group.map(({ name }) => name), budgets, message: printable(message), remedy };
  });
  const risks = entries.map((entry) => riskOf(entry, context));
  const risk = (['blocked', 'at-risk', 'unknown'] as const).find((worst) => risks.includes(worst)) ?? 'safe';
  return { verdict: worstVerdict(pods), risk, pods, blockers };
}

function riskOf(entry: Entry, { workloadOf, comesBack }: Context): DrainPlan['risk'] {
  const { placement, stays } = entry.planned;
  const workload = workloadOf(entry);
  if (entry.obstacle || entry.failure) return 'blocked';
  if (stays || workload?.outage || placement?.result === 'preempts') return 'at-risk';
  if (!placement || placement.result === 'fits') return 'safe';
  if (placement.result === 'unknown') return 'unknown';
  // A replacement that only waits for its node to return is part of any roll.
  return comesBack && workload?.strandedAfter === 0 ? 'safe' : 'at-risk';
}

export function worstVerdict(parts: readonly Pick<DrainPlan, 'verdict'>[]): DrainPlan['verdict'] {
  return (
    (['blocked', 'slow'] as const).find((worst) => parts.some(({ verdict }) => verdict === worst)) ?? 'ready'
  );
}
