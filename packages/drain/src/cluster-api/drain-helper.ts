import type { V1Node, V1Pod } from '@kubernetes/client-node';
import {
  type Abortable,
  getIfExists,
  Nodes,
  keyOf,
  type KubeClient,
  type Logger,
  mapConcurrently,
  Pods,
} from '@keelson/core';
import { createScope, printable, safeLogger } from '@keelson/core/toolkit';
import type { Filters } from '../filters/chain.ts';
import { createClassifier } from '../filters/classifier.ts';
import { listDrainRules, type MachineDrainRule, type RuleSubjects } from '../filters/drain-rules.ts';
import { adviceFor, orderOf, refusalsOf } from '../filters/status.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { groupBy } from '../facts/group-by.ts';
import { cordonKnownNode } from '../node/cordon.ts';
import {
  checkDrainOptions,
  checkNodeName,
  DEFAULTS,
  describeMissingNode,
  type DrainOptions,
} from '../options.ts';
import { type EvictionAnswer, evictOnce } from '../evict/evict-once.ts';
import { compareText, isTerminating, onNode, podName } from '../facts/pods.ts';
import { podListToString } from '../facts/pod-list-to-string.ts';
import { EvictionResult } from './eviction-result.ts';
import { mustLeave, PodDeleteList } from './pod-delete-list.ts';

export interface DrainHelperOptions extends Pick<
  DrainOptions,
  'force' | 'deleteEmptyDirData' | 'doNotDisrupt' | 'self' | 'ignoreMissing'
> {
  /** The cluster that holds the node. */
  client: Pick<KubeClient, 'get' | 'list' | 'patch' | 'evict'>;
  /** The cluster that holds MachineDrainRules, read only when a `machine` is given. Default: `client`. */
  managementClient?: Pick<KubeClient, 'list'> | undefined;
  /** If absent or negative, each pod's own grace period applies. 0 removes pods without waiting for their kubelet. */
  gracePeriodSeconds?: number | undefined;
  /** If above 0, a pod whose `deletionTimestamp` is older than this is skipped. */
  skipWaitForDeleteTimeoutSeconds?: number | undefined;
  filters?: Filters | undefined;
  /** Rules given as values, in addition to those that are listed for a `machine`. */
  rules?: readonly MachineDrainRule[] | undefined;
  /** The maximum number of concurrent evictions. Default 20. */
  concurrency?: number | undefined;
  /** Gets the filters' warnings. */
  logger?: Logger | undefined;
}

const PASS_MS = 10_000;
const OUT_OF_TIME = 'the pass ran out of time; the next one will try again';
const NAMESPACE_TERMINATING =
  'its namespace is terminating; waiting for the namespace controller to delete it';

/**
 * One bounded drain pass at a time, for a reconciler that requeues. It chooses pods as `drainNode` does. As in
 * Cluster API, it does not surge, and only budgets keep a workload up.
 *
 * @example
 * const helper = new DrainHelper({ client });
 * await helper.cordonNode(node);
 * const result = await helper.evictPods(await helper.getPodsForEviction('worker-1'));
 * if (!result.drainCompleted()) return { requeueAfterMs: 5000 };
 */
export class DrainHelper {
  readonly #options: DrainHelperOptions;

  constructor(options: DrainHelperOptions) {
    if (!options?.client)
      throw new TypeError('DrainHelper needs a client for the cluster that holds the node.');
    checkDrainOptions(options);
    this.#options = options;
  }

  /** Marks the node unschedulable. It sends nothing if the given node already is, and a missing node is not an error. */
  async cordonNode(node: V1Node, { signal }: Abortable = {}): Promise<void> {
    checkNodeName(keyOf(node).name);
    signal?.throwIfAborted();
    await cordonKnownNode(this.#options.client, node, { signal });
  }

  /** Lists the node's pods and runs the filters on them. Rejects, naming the pods, if any is refused. */
  async getPodsForEviction(
    nodeName: string,
    { machine, cluster, signal }: RuleSubjects & Abortable = {},
  ): Promise<PodDeleteList> {
    checkNodeName(nodeName);
    const { client, managementClient = client, rules = [], logger } = this.#options;
    const [listedRules, { items: pods }] = await Promise.all([
      machine ? listDrainRules(managementClient, machine, { signal }) : [],
      client.list(Pods, { ...onNode(nodeName), signal }),
    ]);
    const { ignoreMissing, skipWaitForDeleteTimeoutSeconds } = this.#options;
    if (
      pods.length === 0 &&
      !ignoreMissing &&
      !(await getIfExists(client, Nodes, { name: nodeName }, { signal }))
    )
      throw new Error(describeMissingNode(nodeName));
    const extras = { rules: [...rules, ...listedRules], machine, cluster, skipWaitForDeleteTimeoutSeconds };
    const items = await createClassifier(client, this.#options, extras)(pods, signal);
    const summarize = (reason: string): string[] =>
      [
        ...groupBy(
          items.filter(({ status }) => status.reason === reason),
          ({ status }) => `${status.message}${adviceFor(refusalsOf(status))}`,
        ),
      ].map(([message, group]) =>
        printable(
          `${podListToString(
            group.map(({ pod }) => pod),
            5,
          )}: ${message}`,
        ),
      );
    const errors = summarize('Error');
    if (errors.length > 0)
      throw new Error(`Cannot choose the pods to evict from node ${nodeName}. ${errors.join('; ')}`);
    for (const warning of logger ? summarize('Warning') : [])
      safeLogger(logger)?.info({ node: nodeName }, warning);
    return new PodDeleteList(items);
  }

  /**
   * Evicts the pods of the lowest order that is still there, sending for at most 10 s, and does not wait for them.
   * Failed evictions are listed in the result. Get a new list for each pass: a stale one can use up a disruption.
   */
  async evictPods(list: PodDeleteList, { signal }: Abortable = {}): Promise<EvictionResult> {
    const result = new EvictionResult();
    const items = list.items.toSorted((a, b) => compareText(podName(a.pod), podName(b.pod)));
    const lowest = items
      .filter(mustLeave)
      .reduce((order, { status }) => Math.min(order, orderOf(status)), Infinity);
    const due: V1Pod[] = [];
    for (const item of items) {
      const { pod, status } = item;
      const isDue = orderOf(status) === lowest;
      if (!mustLeave(item)) result.podsIgnored.push(pod);
      else if (status.drainBehavior === 'WaitCompleted') {
        (isDue ? result.podsToWaitCompletedNow : result.podsToWaitCompletedLater).push(pod);
      } else if (isTerminating(pod)) result.podsDeletionTimestampSet.push(pod);
      else (isDue ? due : result.podsToTriggerEvictionLater).push(pod);
    }
    for (const { pod, answer } of await this.#evictAll(due, signal)) {
      if (answer.kind === 'accepted') result.podsDeletionTimestampSet.push(pod);
      else if (answer.kind === 'gone') result.podsNotFound.push(pod);
      else
        getOrCreate(
          result.podsFailedEviction,
          'message' in answer ? answer.message : NAMESPACE_TERMINATING,
          () => [],
        ).push(pod);
    }
    // Sorted as a whole, so that the message does not change from one pass to the next.
    result.podsDeletionTimestampSet.sort((a, b) => compareText(podName(a), podName(b)));
    return result;
  }

  async #evictAll(
    pods: V1Pod[],
    signal: AbortSignal | undefined,
  ): Promise<{ pod: V1Pod; answer: EvictionAnswer }[]> {
    const { client, gracePeriodSeconds, concurrency = DEFAULTS.concurrency } = this.#options;
    const pass = createScope({ signal, timeoutMs: PASS_MS });
    const outOfTime = (error: unknown): EvictionAnswer => {
      signal?.throwIfAborted();
      return { kind: 'error', message: OUT_OF_TIME, error };
    };
    try {
      return await mapConcurrently(
        pods,
        async (pod) => ({
          pod,
          answer: await evictOnce(client, pod, { gracePeriodSeconds, signal: pass.signal }).catch(outOfTime),
        }),
        { concurrency, signal },
      );
    } finally {
      pass.close();
    }
  }
}
