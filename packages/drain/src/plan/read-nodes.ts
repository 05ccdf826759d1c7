import type { V1Node, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import {
  getControllerOf,
  isForbidden,
  type KubeClient,
  mapConcurrently,
  PodDisruptionBudgets,
  Pods,
  type Reader,
} from '@keelson/core';
import { budgetsOf, disruptionsAllowed, ignoresBudgets } from '../facts/budgets.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { compareText, isReady, isTerminating, onNode, podName } from '../facts/pods.ts';
import { createClassifier, type PodDelete } from '../filters/classifier.ts';
import { isEvicted, orderOf } from '../filters/status.ts';
import { type DrainOptions, policyOf } from '../options.ts';
import type { Pacer } from '../placement/pacer.ts';
import type { NoSurge, Policy } from '../surge/decide.ts';
import { SurgeAssessor } from '../surge/eligibility.ts';
import type { Census } from './census.ts';
import { type DryRunRefusal, dryRunEvictions } from './dry-run.ts';

/** What a plan has read about a pod that the filters let go. */
export interface Evictee {
  policy: Policy;
  /** Those that its eviction must get past. */
  budgets: V1PodDisruptionBudget[];
  /** What rules a surge out. Absent if nothing does, or if no surge would help. */
  obstacle: NoSurge | undefined;
  dryRun: DryRunRefusal | undefined;
}

export interface NodeSnapshot {
  nodeName: string;
  node: V1Node | undefined;
  /** By order, then name. */
  pods: (PodDelete & { evictee: Evictee | undefined })[];
}

interface Context {
  client: Reader;
  /** Set if each eviction is to be tried as a dry run. */
  evictor: Pick<KubeClient, 'evict'> | undefined;
  options: DrainOptions;
  census: Census;
  pacer: Pacer;
  signal: AbortSignal;
}

const CONCURRENT_READS = 10;

/** Reads the nodes of one plan. What several of them share is read once. */
export class NodeReader {
  /** Every pod of each budget that an eviction must get past. */
  readonly covered: Map<V1PodDisruptionBudget, V1Pod[]> = new Map();
  readonly #context: Context;
  readonly #assessor: SurgeAssessor;
  readonly #budgets = new Map<string | undefined, Promise<{ items: V1PodDisruptionBudget[] }>>();
  readonly #obstacles = new Map<string, Promise<NoSurge | undefined>>();

  constructor(context: Context) {
    this.#context = context;
    this.#assessor = new SurgeAssessor(context.client, context.signal);
  }

  async read(nodeName: string, node: V1Node): Promise<NodeSnapshot> {
    const { client, evictor, options, signal } = this.#context;
    const { items } = await client.list(Pods, { ...onNode(nodeName), signal });
    const classified = (await createClassifier(client, options)(items, signal)).sort(
      (a, b) => orderOf(a.status) - orderOf(b.status) || compareText(podName(a.pod), podName(b.pod)),
    );
    const evicted = classified.filter(needsEviction).map(({ pod }) => pod);
    const dryRuns = evictor && (await dryRunEvictions(evictor, evicted, options, signal));
    const examine = async (one: PodDelete): Promise<NodeSnapshot['pods'][number]> => ({
      ...one,
      evictee: needsEviction(one)
        ? { ...(await this.#examine(one.pod)), dryRun: dryRuns?.get(one.pod) }
        : undefined,
    });
    return {
      nodeName,
      node,
      pods: await mapConcurrently(classified, examine, { concurrency: CONCURRENT_READS, signal }),
    };
  }

  async #examine(pod: V1Pod): Promise<Omit<Evictee, 'dryRun'>> {
    const { client, options, census, pacer, signal } = this.#context;
    await pacer.pauseIfDue();
    const namespace = pod.metadata?.namespace;
    const policy = await policyOf(options, pod, census.of(pod).name);
    const list = () => client.list(PodDisruptionBudgets, { namespace, signal });
    const budgets = ignoresBudgets(pod)
      ? []
      : budgetsOf(pod, (await getOrCreate(this.#budgets, namespace, list)).items);
    for (const budget of budgets.filter((one) => !this.covered.has(one)))
      this.covered.set(
        budget,
        (await client.list(Pods, { namespace, labelSelector: budget.spec?.selector, signal })).items,
      );
    // Also with surges off, since the plan may propose one.
    const mayHelp =
      policy.surge === 'always' ||
      !census.of(pod).hasSurvivor ||
      budgets.some((one) => disruptionsAllowed(one) === 0);
    return { policy, budgets, obstacle: mayHelp ? await this.#obstacleOf(pod) : undefined };
  }

  #obstacleOf(pod: V1Pod): Promise<NoSurge | undefined> {
    return getOrCreate(this.#obstacles, `${getControllerOf(pod)?.uid} ${isReady(pod)}`, () =>
      this.#assessor.assess(pod).then(
        (found) => ('obstacle' in found ? found.obstacle : undefined),
        // Without the rights to tell more, a ReplicaSet is taken to be a Deployment's.
        (error: unknown) => (isForbidden(error) ? undefined : Promise.reject(error)),
      ),
    );
  }
}

function needsEviction({ pod, status }: PodDelete): boolean {
  return isEvicted(status) && !isTerminating(pod);
}
