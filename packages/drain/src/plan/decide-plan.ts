import { formatKey } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { groupBy } from '../facts/group-by.ts';
import type { DrainOptions } from '../options.ts';
import { applyChange, type Draft, toEntry } from './entry.ts';
import { planHolds } from './holds.ts';
import { warnOfFailingJobs } from './jobs.ts';
import { assignBudgets, planBudgets } from './plan-budgets.ts';
import type { DrainBlocker, DrainPlan, PlannedPod } from './plan.ts';
import type { NodeSnapshot } from './read-snapshot.ts';

/** What would be done to each pod, before budgets and room are counted. */
export function draftPlan(snapshot: NodeSnapshot): Draft {
  const entries = snapshot.pods.map(toEntry);
  const evictions = entries.filter(({ planned }) => planned.action === 'evict');
  for (const { beforeBudgets } of snapshot.features)
    for (const entry of evictions) applyChange(entry, beforeBudgets?.(entry.pod));
  const draft = { snapshot, entries, evictions };
  assignBudgets(draft);
  return draft;
}

/** Works out what the drains would wait for. The nodes of one wave are out together, and share their budgets. */
export function decideWaits(waves: readonly (readonly Draft[])[], options: DrainOptions): void {
  planBudgets(waves);
  warnOfFailingJobs(waves.flat());
  for (const draft of waves.flat()) {
    for (const { afterBudgets } of draft.snapshot.features) {
      for (const entry of draft.evictions)
        applyChange(entry, afterBudgets?.(entry.pod, entry.obstacle !== undefined));
    }
    planHolds(draft, options);
  }
}

export function concludePlan({ snapshot, entries }: Draft, placementChecked: boolean): DrainPlan {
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
    [obstacle, failure].flatMap((cause) => (cause ? { cause, name: formatKey(planned) } : [])),
  );
  const blockers = [...groupBy(held, ({ cause }) => JSON.stringify(cause)).values()].flatMap(
    (group): DrainBlocker[] => {
      const cause = group[0]?.cause;
      if (!cause) return [];
      const words = { message: printable(cause.message), remedy: printable(cause.remedy) };
      return [{ ...structuredClone(cause), ...words, pods: group.map(({ name }) => name) }];
    },
  );
  const { nodeName, node } = snapshot;
  return {
    node: nodeName,
    nodeDeleted: !node,
    verdict: worstVerdict(pods),
    placementChecked,
    pods,
    blockers,
  };
}

export function worstVerdict(parts: readonly Pick<DrainPlan, 'verdict'>[]): DrainPlan['verdict'] {
  return (
    (['blocked', 'slow'] as const).find((worst) => parts.some(({ verdict }) => verdict === worst)) ?? 'ready'
  );
}
