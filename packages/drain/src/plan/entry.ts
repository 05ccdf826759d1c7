import type { V1Node, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { getControllerOf } from '@keelson/core';
import { budgetName } from '../facts/budgets.ts';
import { isFinished, isTerminating, toleratesCordon } from '../facts/pods.ts';
import { readSurgeRecord } from '../facts/surge-record.ts';
import { mirrorPodFilter } from '../filters/built-in.ts';
import { orderOf, refusalsOf } from '../filters/status.ts';
import { severalBudgets } from './budget-obstacles.ts';
import type { Obstacle, PlannedPod } from './plan.ts';
import type { Evictee, NodeSnapshot } from './read-nodes.ts';

/** One pod while the plan is worked out. */
export interface Entry {
  pod: V1Pod;
  nodeName: string;
  node: V1Node | undefined;
  planned: PlannedPod;
  /** Set if the filters let it go, whatever is then done in place of the eviction. */
  evictee: Evictee | undefined;
  /** The one budget that its eviction must get past. */
  budget?: V1PodDisruptionBudget | undefined;
  /** A new node would let its replacement start. */
  lacksOnlyRoom?: boolean;
  /** What holds it up. A deadline can lift this. */
  obstacle?: Obstacle | undefined;
  /** What fails the drain, whatever its deadline. */
  failure?: Obstacle | undefined;
}

export const SURGED = { action: 'surge', verdict: 'slow', message: 'its replacement starts first' } as const;

/** What the filters say of each pod, before its workload, its budget and room are counted. */
export function toEntries({ nodeName, node, pods }: NodeSnapshot, nodeKeepsRunning: boolean): Entry[] {
  return pods.map(({ pod, status, evictee }): Entry => {
    const { namespace = '', name = '' } = pod.metadata ?? {};
    const { drainBehavior, reason, message } = status;
    const budgets = (evictee?.budgets ?? []).map(budgetName).sort();
    const base = {
      namespace,
      name,
      order: orderOf(status),
      verdict: 'ready' as const,
      budgets,
      warnings: [],
    };
    const entry = (planned: Partial<PlannedPod> & Pick<PlannedPod, 'action'>): Entry => ({
      pod,
      nodeName,
      node,
      evictee,
      planned: { ...base, ...planned },
    });
    const why = message ? { message } : {};
    if (reason === 'Error') {
      const refusals = refusalsOf(status);
      const obstacle: Obstacle = {
        kind: 'refused',
        message: message ?? '',
        remedies: ['allow-or-skip'],
        refusals,
      };
      return { ...entry({ action: 'refuse', refusals }), obstacle };
    }
    if (drainBehavior === 'Skip')
      return entry({
        ...why,
        action: 'skip',
        ...(!nodeKeepsRunning && goesDownWithNode(pod) && { stays: true }),
      });
    if (isTerminating(pod)) return entry({ action: 'wait', message: 'it is already terminating' });
    if (!evictee) return entry({ ...why, action: 'wait', verdict: isFinished(pod) ? 'ready' : 'slow' });
    const warnings = message ? [message] : [];
    if (toleratesCordon(pod) && getControllerOf(pod))
      warnings.push('it tolerates the cordon, so it may come back');
    return {
      ...entry({ action: 'evict', warnings, ...(readSurgeRecord(pod) && SURGED) }),
      ...(budgets.length > 1 ? { obstacle: severalBudgets(budgets) } : { budget: evictee.budgets[0] }),
    };
  });
}

/** DaemonSet and static pods are meant to, so they do not count. */
function goesDownWithNode(pod: V1Pod): boolean {
  const belongsToNode =
    getControllerOf(pod)?.kind === 'DaemonSet' || mirrorPodFilter(pod).drainBehavior === 'Skip';
  return !belongsToNode && !isFinished(pod) && !isTerminating(pod);
}

export function slowDown({ planned }: Entry, message: string): void {
  Object.assign(planned, { verdict: 'slow', message });
}

/** Its replacement is certain to stay Pending while the nodes are unavailable. */
export function isStranded({ planned: { placement } }: Entry): boolean {
  return placement?.result === 'nowhere' || placement?.result === 'pinned';
}
