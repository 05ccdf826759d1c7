import type { V1Job, V1Node, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import {
  getControllerOf,
  getIfExists,
  isForbidden,
  Jobs,
  type KubeClient,
  mapConcurrently,
  Nodes,
} from '@keelson/core';
import { disruptionsAllowed } from '../facts/budgets.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { isFinished, isReady, isTerminating, uidOf } from '../facts/pods.ts';
import { HASH_LABEL } from '../facts/surge-record.ts';
import type { PlanContext } from './plan-changes.ts';
import { SurgeAssessor } from '../surge/eligibility.ts';
import { controllerKindOf } from '../placement/controllers.ts';
import { type DryRunRefusal, dryRunEvictions } from './dry-run.ts';

/** What makes a plan less sure, or its advice better. None of it needs a right that a drain does not have. */
export interface Evidence {
  /** Those of the pods that a budget waits for. */
  nodes: Map<string | undefined, V1Node | undefined>;
  jobs: Map<V1Pod, V1Job | 'forbidden' | undefined>;
  /** With surge off: the pods under a closed budget for which it would work. */
  couldSurge: Set<V1Pod>;
  dryRuns: Map<V1Pod, DryRunRefusal>;
}

export interface SnapshotContext extends PlanContext {
  /** Set if each eviction is to be tried as a dry run. */
  evictor: Pick<KubeClient, 'evict'> | undefined;
}

const CONCURRENT_READS = 10;

export async function readEvidence(
  { client, options, signal, evictor }: SnapshotContext,
  evicted: readonly V1Pod[],
  covered: ReadonlyMap<V1PodDisruptionBudget, V1Pod[]>,
): Promise<Evidence> {
  const forEach = <T>(items: Iterable<T>, read: (item: T) => Promise<unknown>): Promise<unknown> =>
    mapConcurrently([...items], read, { concurrency: CONCURRENT_READS, signal });

  const nodes: Evidence['nodes'] = new Map();
  const unready = [...covered.values()]
    .flat()
    .filter((pod) => !isFinished(pod) && (!isReady(pod) || isTerminating(pod)));
  await forEach(new Set(unready.flatMap(({ spec }) => spec?.nodeName || [])), async (name) =>
    nodes.set(name, await unlessForbidden(getIfExists(client, Nodes, { name }, { signal }), undefined)),
  );

  const jobs: Evidence['jobs'] = new Map();
  const jobReads = new Map<string, Promise<V1Job | 'forbidden' | undefined>>();
  await forEach(
    evicted.filter((pod) => controllerKindOf(pod) === 'Job' && !isFinished(pod)),
    async (pod) => {
      const { uid = '', name = '' } = getControllerOf(pod) ?? {};
      const key = { namespace: pod.metadata?.namespace, name };
      const read = (): Promise<V1Job | 'forbidden' | undefined> =>
        unlessForbidden(getIfExists(client, Jobs, key, { signal }), 'forbidden' as const);
      jobs.set(pod, await getOrCreate(jobReads, uid, read));
    },
  );

  const couldSurge = new Set<V1Pod>();
  const assessor = new SurgeAssessor(client, signal);
  const closed = [...covered].filter(([budget]) => !options.surge && disruptionsAllowed(budget) === 0);
  const held = new Set(closed.flatMap(([, pods]) => pods.map(uidOf)));
  await forEach(
    evicted.filter((pod) => held.has(uidOf(pod)) && pod.metadata?.labels?.[HASH_LABEL]),
    async (pod) => {
      // Without the rights to tell more, the label says that it is a Deployment's.
      if (!('obstacle' in (await unlessForbidden(assessor.assess(pod), {})))) couldSurge.add(pod);
    },
  );

  const dryRuns = evictor ? await dryRunEvictions(evictor, evicted, options, signal) : new Map();
  return { nodes, jobs, couldSurge, dryRuns };
}

function unlessForbidden<T, Fallback>(read: Promise<T>, fallback: Fallback): Promise<T | Fallback> {
  return read.catch((error: unknown) => (isForbidden(error) ? fallback : Promise.reject(error)));
}
