import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { getControllerOf } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { isFinished, isTerminating, toleratesCordon } from '../facts/pods.ts';
import type { PlanChange } from './plan-changes.ts';
import type { PodDelete } from '../filters/classifier.ts';
import { orderOf, refusalsOf } from '../filters/status.ts';
import type { Obstacle, PlannedPod } from './plan.ts';
import type { NodeSnapshot } from './read-snapshot.ts';

const REFUSED = {
  kind: 'refused',
  budgets: [],
  remedy: 'Allow it with the option named, remove the pod yourself, or skip it with a filter.',
  remedies: ['allow-or-skip'],
} satisfies Partial<Obstacle>;

/** One pod while the plan is worked out. */
export interface Entry {
  pod: V1Pod;
  planned: PlannedPod;
  /** The one budget that its eviction must get past. */
  budget?: V1PodDisruptionBudget | undefined;
  /** What holds it up. A deadline can lift this. */
  obstacle?: Obstacle | undefined;
  /** What fails the drain, whatever its deadline. */
  failure?: Obstacle | undefined;
}

/** One node while the plan is worked out. */
export interface Draft {
  snapshot: NodeSnapshot;
  entries: Entry[];
  /** The entries that the filters let go, whatever a feature then does in place of the eviction. */
  evictions: Entry[];
}

export function toEntry({ pod, status }: PodDelete): Entry {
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

export function applyChange(entry: Entry, { instead, noSurge, warning }: PlanChange = {}): void {
  if (instead) delete entry.obstacle;
  if (warning) entry.planned.warnings.push(warning);
  Object.assign(
    entry.planned,
    instead,
    noSurge && { noSurge: { ...noSurge, message: printable(noSurge.message) } },
  );
}

export function slowDown({ planned }: Entry, message: string): void {
  Object.assign(planned, { verdict: 'slow', message });
}

/** Its replacement is certain to stay Pending while the nodes are unavailable. */
export function isStranded({ planned: { placement } }: Entry): boolean {
  return placement?.result === 'nowhere' || placement?.result === 'pinned';
}
