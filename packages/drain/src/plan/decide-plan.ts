import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { formatKey, getControllerOf } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { budgetName, budgetsOf, ignoresBudgets } from '../facts/budgets.ts';
import { groupBy } from '../facts/group-by.ts';
import { readiness } from '../facts/nodes.ts';
import { isFinished, isTerminating, toleratesCordon } from '../facts/pods.ts';
import type { PlanChange } from '../features/feature.ts';
import type { PodDelete } from '../filters/classifier.ts';
import { orderOf, refusalsOf } from '../filters/status.ts';
import type { DrainOptions } from '../options.ts';
import { type Candidate, forecastBudget } from './forecast-budget.ts';
import type { DrainBlocker, DrainPlan, Obstacle, PlannedPod } from './plan.ts';
import type { NodeSnapshot } from './read-snapshot.ts';

const REFUSED = {
  kind: 'refused',
  budgets: [],
  remedy: 'Allow it with the option named, remove the pod yourself, or skip it with a filter.',
  remedies: ['allow-or-skip'],
} satisfies Partial<Obstacle>;
const UNREACHABLE: Obstacle = {
  kind: 'node-unreachable',
  budgets: [],
  message: 'the node is unreachable, so nothing confirms that its pods have stopped',
  remedy: "Bring the node back, or make sure that it is off and pass unreachable: 'abandon'.",
  remedies: ['recover-node', 'abandon-node'],
};

/** One pod while the plan is worked out. */
interface Entry {
  pod: V1Pod;
  planned: PlannedPod;
  obstacle?: Obstacle;
}

/** What a drain with these options would do. It reads nothing but the snapshot. */
export function decidePlan(snapshot: NodeSnapshot, options: DrainOptions): DrainPlan {
  const { nodeName, node, pods, features } = snapshot;
  const entries = pods.map(toEntry);
  const evictions = entries.filter(({ planned }) => planned.action === 'evict');
  for (const { beforeBudgets } of features)
    for (const entry of evictions) change(entry, beforeBudgets?.(entry.pod));
  planBudgets(snapshot, evictions);
  for (const { afterBudgets } of features)
    for (const entry of evictions) change(entry, afterBudgets?.(entry.pod, entry.obstacle !== undefined));
  const waitsInVain = node && readiness(node) === 'Unknown' && options.unreachable !== 'abandon';
  if (waitsInVain && !options.skipWaitForDeleteTimeoutSeconds && options.gracePeriodSeconds !== 0) {
    for (const entry of entries)
      if (entry.planned.action !== 'skip' && !isFinished(entry.pod)) entry.obstacle ??= UNREACHABLE;
  }
  return { node: nodeName, nodeDeleted: !node, ...conclude(entries) };
}

function toEntry({ pod, status }: PodDelete): Entry {
  const { namespace = '', name = '' } = pod.metadata ?? {};
  const { drainBehavior, reason, message } = status;
  const base = {
    namespace,
    name,
    order: orderOf(status),
    verdict: 'ready',
    budgets: [],
    warnings: [],
  } satisfies Partial<PlannedPod>;
  const why = message ? { message } : {};
  if (reason === 'Error') {
    const obstacle = { ...REFUSED, message: message ?? '', refusals: refusalsOf(status) };
    return { pod, planned: { ...base, action: 'refuse', refusals: refusalsOf(status) }, obstacle };
  }
  if (drainBehavior === 'Skip') return { pod, planned: { ...base, ...why, action: 'skip' } };
  if (isTerminating(pod))
    return { pod, planned: { ...base, action: 'wait', message: 'it is already terminating' } };
  if (drainBehavior === 'WaitCompleted')
    return { pod, planned: { ...base, ...why, action: 'wait', verdict: isFinished(pod) ? 'ready' : 'slow' } };
  const warnings = message ? [message] : [];
  if (toleratesCordon(pod) && getControllerOf(pod))
    warnings.push('it tolerates the cordon, so it may come back');
  return { pod, planned: { ...base, action: 'evict', warnings } };
}

function change(entry: Entry, { instead, noSurge, warning }: PlanChange = {}): void {
  if (instead) delete entry.obstacle;
  if (warning) entry.planned.warnings.push(warning);
  Object.assign(
    entry.planned,
    instead,
    noSurge && { noSurge: { ...noSurge, message: printable(noSurge.message) } },
  );
}

function planBudgets({ budgets, covered }: NodeSnapshot, entries: Entry[]): void {
  const soleBudget = (entry: Entry): V1PodDisruptionBudget | undefined => {
    const covering = budgetsOf(entry.pod, budgets.get(entry.planned.namespace) ?? []);
    entry.planned.budgets = covering.map(budgetName).toSorted();
    if (covering.length < 2) return covering[0];
    entry.obstacle = {
      kind: 'several-budgets',
      budgets: entry.planned.budgets,
      message: 'the server evicts no pod that more than one budget covers',
      remedy: 'Narrow or delete all of these budgets but one.',
      remedies: ['keep-one-budget'],
    };
    return undefined;
  };
  const guarded = entries.filter(({ pod }) => !ignoresBudgets(pod));
  for (const [budget, group] of groupBy(guarded, soleBudget))
    if (budget) planBudget(budget, covered.get(budget) ?? [], group);
}

function planBudget(budget: V1PodDisruptionBudget, covered: V1Pod[], entries: Entry[]): void {
  const candidates = new Map<Candidate, Entry>(
    entries.map((entry) => [
      { pod: entry.pod, order: entry.planned.order, surged: entry.planned.action === 'surge' },
      entry,
    ]),
  );
  const forecasts = forecastBudget(budget, covered, [...candidates.keys()]);
  for (const [candidate, entry] of candidates) {
    const forecast = forecasts.get(candidate);
    if (typeof forecast === 'object') entry.obstacle = forecast;
    else if (forecast === 'later' && !candidate.surged) {
      Object.assign(entry.planned, {
        verdict: 'slow',
        message: 'its budget opens once other pods are Ready',
      });
    }
  }
}

function conclude(entries: Entry[]): Pick<DrainPlan, 'verdict' | 'pods' | 'blockers'> {
  const pods = entries.map(({ planned, obstacle }): PlannedPod => {
    const message = obstacle?.message ?? planned.message;
    return {
      ...planned,
      ...(obstacle && { verdict: 'blocked' }),
      ...(message && { message: printable(message) }),
      warnings: planned.warnings.map(printable),
    };
  });
  const blockers = [...groupBy(entries, ({ obstacle }) => JSON.stringify(obstacle)).values()].flatMap(
    (group): DrainBlocker[] => {
      const obstacle = group[0]?.obstacle;
      if (!obstacle) return [];
      const names = group.map(({ planned }) => formatKey(planned));
      return [{ ...structuredClone(obstacle), message: printable(obstacle.message), pods: names }];
    },
  );
  const verdict =
    (['blocked', 'slow'] as const).find((worst) => pods.some((pod) => pod.verdict === worst)) ?? 'ready';
  return { verdict, pods, blockers };
}
