import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import {
  createScope,
  formatKey,
  getControllerOf,
  getIfExists,
  mapConcurrently,
  Nodes,
  PodDisruptionBudgets,
  Pods,
  printable,
  type Reader,
} from '@keelson/core';
import { createCarefulClassifier, type PodDelete } from '../filters/classifier.ts';
import { orderOf } from '../filters/status.ts';
import { groupBy } from '../maps.ts';
import { readiness } from '../node/cordon.ts';
import { checkDrainOptions, checkNodeName, type DrainOptions } from '../options.ts';
import { budgetName, budgetsOf, ignoresBudgets } from '../pods/budgets.ts';
import {
  compareText,
  isFinished,
  isTerminating,
  onNode,
  podName,
  toleratesCordon,
} from '../pods/pod-facts.ts';
import { SurgeAssessor } from '../surge/eligibility.ts';
import { readSurgeRecord } from '../surge/record.ts';
import { type Candidate, forecastBudget } from './forecast-budget.ts';
import type { DrainBlocker, DrainPlan, Obstacle, PlannedPod } from './plan.ts';

const CONCURRENT_READS = 10;

const REFUSED = {
  kind: 'refused',
  budgets: [],
  remedy: 'Allow it with the option named, remove the pod yourself, or skip it with a filter.',
} satisfies Partial<Obstacle>;
const UNREACHABLE: Obstacle = {
  kind: 'node-unreachable',
  budgets: [],
  message: 'the node is unreachable, so nothing confirms that its pods have stopped',
  remedy: "Bring the node back, or make sure that it is off and pass unreachable: 'abandon'.",
};

/** One pod while the plan is worked out. */
interface Entry {
  pod: V1Pod;
  planned: PlannedPod;
  obstacle?: Obstacle;
}

/**
 * Says what `drainNode` would do with these options, and whether it could finish. It writes nothing.
 * Budgets are counted cumulatively. It assumes that replacements find a node and become Ready.
 */
export async function planDrain(
  client: Reader,
  nodeName: string,
  options: DrainOptions = {},
): Promise<DrainPlan> {
  checkNodeName(nodeName);
  checkDrainOptions(options);
  const classify = createCarefulClassifier(client, options);
  const scope = createScope(options);
  const { signal } = scope;
  try {
    const [node, { items: pods }] = await Promise.all([
      getIfExists(client, Nodes, { name: nodeName }, { signal }),
      client.list(Pods, { ...onNode(nodeName), signal }),
    ]);
    const entries = (node ? await classify(pods, signal) : []).map(toEntry);
    entries.sort((a, b) => a.planned.order - b.planned.order || compareText(podName(a.pod), podName(b.pod)));
    const evictions = entries.filter(({ planned }) => planned.action === 'evict');
    await planSurges(client, evictions, options, signal);
    await planBudgets(client, evictions, signal);
    if (options.deleteAfterMs !== undefined)
      for (const entry of evictions) planDeadline(entry, options.deleteAfterMs);
    const waitsInVain = node && readiness(node) === 'Unknown' && options.unreachable !== 'abandon';
    if (waitsInVain && !options.skipWaitForDeleteTimeoutSeconds && options.gracePeriodSeconds !== 0) {
      for (const entry of entries)
        if (entry.planned.action !== 'skip' && !isFinished(entry.pod)) entry.obstacle ??= UNREACHABLE;
    }
    return { node: nodeName, nodeDeleted: !node, ...conclude(entries) };
  } finally {
    scope.close();
  }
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
  if (reason === 'Error')
    return { pod, planned: { ...base, action: 'refuse' }, obstacle: { ...REFUSED, message: message ?? '' } };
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

async function planSurges(
  client: Reader,
  entries: Entry[],
  { surge }: DrainOptions,
  signal: AbortSignal,
): Promise<void> {
  const assessor = new SurgeAssessor(client, signal);
  const plan = async ({ pod, planned }: Entry): Promise<void> => {
    if (!readSurgeRecord(pod)) {
      if (!surge || isFinished(pod)) return;
      const eligibility = await assessor.assess(pod);
      if ('obstacle' in eligibility) return void planned.warnings.push(`no surge: ${eligibility.obstacle}`);
    }
    Object.assign(planned, { action: 'surge', verdict: 'slow', message: 'its replacement starts first' });
  };
  await mapConcurrently(entries, plan, { concurrency: CONCURRENT_READS, signal });
}

async function planBudgets(client: Reader, entries: Entry[], signal: AbortSignal): Promise<void> {
  const byNamespace = groupBy(
    entries.filter(({ pod }) => !ignoresBudgets(pod)),
    ({ planned }) => planned.namespace,
  );
  const planNamespace = async ([namespace, neighbours]: [string, Entry[]]): Promise<void> => {
    const { items: budgets } = await client.list(PodDisruptionBudgets, { namespace, signal });
    const soleBudget = (entry: Entry): V1PodDisruptionBudget | undefined => {
      const covering = budgetsOf(entry.pod, budgets);
      entry.planned.budgets = covering.map(budgetName).toSorted();
      if (covering.length < 2) return covering[0];
      entry.obstacle = {
        kind: 'several-budgets',
        budgets: entry.planned.budgets,
        message: 'the server evicts no pod that more than one budget covers',
        remedy: 'Narrow or delete all of these budgets but one.',
      };
      return undefined;
    };
    for (const [budget, group] of groupBy(neighbours, soleBudget)) {
      if (!budget) continue;
      const { items: covered } = await client.list(Pods, {
        namespace,
        labelSelector: budget.spec?.selector,
        signal,
      });
      planBudget(budget, covered, group);
    }
  };
  await mapConcurrently([...byNamespace], planNamespace, { concurrency: CONCURRENT_READS, signal });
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

function planDeadline(entry: Entry, afterMs: number): void {
  if (afterMs > 0 && !entry.obstacle) return;
  delete entry.obstacle;
  const message =
    afterMs > 0
      ? 'it is deleted at the deadline, whatever its budget says'
      : 'it is deleted, whatever its budget says';
  Object.assign(entry.planned, { action: 'delete', verdict: afterMs > 0 ? 'slow' : 'ready', message });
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
      return [
        { ...obstacle, budgets: [...obstacle.budgets], message: printable(obstacle.message), pods: names },
      ];
    },
  );
  const verdict =
    (['blocked', 'slow'] as const).find((worst) => pods.some((pod) => pod.verdict === worst)) ?? 'ready';
  return { verdict, pods, blockers };
}
