import type { V1Pod } from '@kubernetes/client-node';
import { mapConcurrently } from '@keelson/core';
import type { NoSurge } from '../surge/decide.ts';
import { isFinished } from '../facts/pods.ts';
import { readSurgeRecord } from '../facts/surge-record.ts';
import type { FeaturePlan, PlanChange, PlanContext } from './plan-changes.ts';
import { SurgeAssessor } from '../surge/eligibility.ts';
import { excludedByCaller, NOT_NEEDED, surgeSettings } from '../surge/settings.ts';
import { hasSurvivor, needsExtraPod, siblingsIn } from '../surge/siblings.ts';

const CONCURRENT_READS = 10;
const SURGE: PlanChange = {
  instead: { action: 'surge', verdict: 'slow', message: 'its replacement starts first' },
};

/** `onlySurvivorOf` names the ReplicaSet of a pod that is surged only so that one pod of it stays Ready. */
type Finding = { change: PlanChange | undefined; onlySurvivorOf?: string | undefined };

export async function planSurges(
  { client, options, signal, isDraining }: PlanContext,
  pods: readonly V1Pod[],
): Promise<FeaturePlan> {
  const settings = surgeSettings(options);
  const assessor = new SurgeAssessor(client, signal);
  const examine = async (pod: V1Pod): Promise<Finding> => {
    if (readSurgeRecord(pod)) return { change: SURGE };
    if (!options.surge || isFinished(pod)) return { change: undefined };
    const excluded = excludedByCaller(pod, settings);
    const found = excluded ? { obstacle: excluded } : await assessor.assess(pod);
    if ('obstacle' in found) return { change: without(found.obstacle) };
    if (settings.when !== 'needed' || needsExtraPod(pod, await assessor.budgets(pod)))
      return { change: SURGE };
    const { replicaSet } = found;
    return hasSurvivor(siblingsIn(await assessor.podsOf(replicaSet), replicaSet), isDraining)
      ? { change: without(NOT_NEEDED) }
      : { change: SURGE, onlySurvivorOf: replicaSet.metadata?.uid };
  };
  const findings = await mapConcurrently(pods, examine, { concurrency: CONCURRENT_READS, signal });

  const changes = new Map<V1Pod | undefined, PlanChange | undefined>();
  const surviving = new Set<string>();
  for (const [index, { change, onlySurvivorOf }] of findings.entries()) {
    // Once the first pod's replacement runs on another node, its siblings need none.
    changes.set(pods[index], onlySurvivorOf && surviving.has(onlySurvivorOf) ? without(NOT_NEEDED) : change);
    if (onlySurvivorOf) surviving.add(onlySurvivorOf);
  }
  return { beforeBudgets: (pod) => changes.get(pod) };
}

function without(noSurge: NoSurge): PlanChange {
  return { noSurge, ...(noSurge.code !== 'not-needed' && { warning: `no surge: ${noSurge.message}` }) };
}
