import type { V1Node, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { getControllerOf } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import { budgetName } from '../facts/budgets.ts';
import { groupBy } from '../facts/group-by.ts';
import { isReady, podName, uidOf } from '../facts/pods.ts';
import { closedBudget, operatorOf, waitsForReplacement } from './budget-obstacles.ts';
import { type Entry, isStranded, slowDown } from './entry.ts';
import { type Candidate, forecastBudget } from './forecast-budget.ts';
import type { Pacer } from '../placement/pacer.ts';
import { findStall, whyCrashing } from '../facts/stalls.ts';

interface Member {
  entry: Entry;
  budget: V1PodDisruptionBudget;
}

interface Evidence {
  /** Every pod of each budget. */
  covered: ReadonlyMap<V1PodDisruptionBudget, V1Pod[]>;
  nodeNamed: ReadonlyMap<string | undefined, V1Node>;
  hasAutoscaler: boolean;
}

/** Each wave finds its budgets as they are now, less the pods that earlier waves removed permanently. */
export async function planBudgets(
  waves: readonly (readonly Entry[])[],
  evidence: Evidence,
  pacer: Pacer,
): Promise<void> {
  const lost = new Map<string, number>();
  for (const wave of waves) {
    const members = wave.flatMap((entry): Member[] =>
      entry.budget && !entry.obstacle ? [{ entry, budget: entry.budget }] : [],
    );
    await pacer.each(
      groupBy(members, ({ budget }) => budgetName(budget)),
      ([name, group]) => {
        planBudget(group, lost.get(name) ?? 0, evidence);
        const gone = group.filter(({ entry }) => !entry.obstacle && isReady(entry.pod) && !isReplaced(entry));
        lost.set(name, (lost.get(name) ?? 0) + gone.length);
      },
    );
  }
}

function planBudget(members: Member[], lost: number, evidence: Evidence): void {
  const [first] = members;
  if (!first) return;
  const { budget } = first;
  const covered = evidence.covered.get(budget) ?? [];
  const leaving = new Set(members.map(({ entry }) => uidOf(entry.pod)));
  const stalls = covered.flatMap((pod) => {
    const stall = findStall(pod, evidence.nodeNamed.get(pod.spec?.nodeName));
    return stall ? { ...stall, isLeaving: leaving.has(uidOf(pod)) } : [];
  });
  const stalled = stalls.filter(({ isLasting, isLeaving }) => isLasting && !isLeaving).length;
  const forecast = (strands: (entry: Entry) => boolean): ReturnType<typeof forecastBudget> =>
    forecastBudget(
      budget,
      covered,
      members.map(({ entry }) => toCandidate(entry, strands(entry))),
      { lost, stalled },
    );
  const withRoom = forecast(() => false);
  const stranded = members.map(({ entry }) => entry).filter(isStranded);
  const actual = stranded.length > 0 ? forecast(isStranded) : withRoom;
  // Which pod is held is a race, so the cause is judged by their number.
  const countHeld = (forecasts: typeof actual): number =>
    [...forecasts.values()].filter((one) => one === 'never').length;
  const lacksRoom = countHeld(actual) > countHeld(withRoom);
  const mayGetRoom = evidence.hasAutoscaler && stranded.every(({ lacksOnlyRoom }) => lacksOnlyRoom);
  const operator = operatorOf(budget);
  const messages = stalls.map(({ message }) => message);

  for (const { entry } of members) {
    const outcome = (lacksRoom ? actual : withRoom).get(entry.pod);
    if (outcome === 'later' && entry.planned.action !== 'surge') {
      const because = messages.length > 0 ? `: ${shortList(messages)}` : '';
      slowDown(entry, `its budget opens once other pods are Ready${because}`);
    } else if (outcome === 'never' && lacksRoom && mayGetRoom) {
      slowDown(entry, 'its budget opens once the autoscaler has added a node for the replacements');
    } else if (outcome === 'never' && lacksRoom) {
      const evicted = stranded.filter(({ pod }) => actual.get(pod) !== 'never');
      const names = evicted.map(({ pod }) => podName(pod));
      entry.obstacle = waitsForReplacement(budget, names, evicted[0]?.planned.placement?.reasons ?? []);
    } else if (outcome === 'never' && operator) {
      slowDown(
        entry,
        `its budget is closed, but ${operator} owns it, and its operator may open the budget after the cordon`,
      );
    } else if (outcome === 'never') {
      const canSurge = entry.planned.action !== 'surge' && !entry.evictee?.obstacle && !isStranded(entry);
      entry.obstacle = closedBudget(budget, entry.pod, { stalls: messages, canSurge });
    }
  }
}

function toCandidate(entry: Entry, strands: boolean): Candidate {
  const { pod, planned } = entry;
  return {
    pod,
    order: planned.order,
    surged: planned.action === 'surge',
    returns: isReplaced(entry) && !strands && !whyCrashing(pod),
    goesLast: strands && isInterchangeable(pod),
  };
}

function isReplaced({ pod, planned }: Entry): boolean {
  return planned.action === 'surge' || getControllerOf(pod) !== undefined;
}

function isInterchangeable(pod: V1Pod): boolean {
  return ['ReplicaSet', 'ReplicationController'].includes(getControllerOf(pod)?.kind ?? '');
}
