import type { V1ObjectMeta, V1Pod } from '@kubernetes/client-node';
import {
  type Abortable,
  getIfExists,
  keyOf,
  Nodes,
  PodDisruptionBudgets,
  Pods,
  type Reader,
} from '@keelson/core';
import { checkClient, printable, quote, refuseDryRun, withDeadline } from '@keelson/core/toolkit';
import { evictInTurn } from '../evict/evict-in-turn.ts';
import { POLICY_DENIAL } from '../evict/evict-once.ts';
import { budgetsOf } from '../facts/budgets.ts';
import { isOurCordon } from '../facts/nodes.ts';
import { isTerminating, podName } from '../facts/pods.ts';
import { readSurgeRecord, type SurgeRecord } from '../facts/surge-record.ts';
import { adviceFor } from '../filters/status.ts';
import { checkDrainOptions, type DrainClient, type DrainOptions, surgeLimitsOf } from '../options.ts';
import { Prospects } from '../placement/prospects.ts';
import { Ledger } from '../workloads/siblings.ts';
import { type Health, healthOf, isBack } from '../workloads/health.ts';
import { readController } from '../workloads/workload.ts';
import { podSelection } from '../facts/workloads.ts';
import type { NoSurge } from './decide.ts';
import type { Owners } from './eligibility.ts';
import { describeDowntime, Judge, type JudgeContext } from './judge.ts';
import { releasePod } from './release.ts';
import { restorePods } from './restore.ts';
import { replicaSetOf, reviewSurge, startOf } from './review.ts';
import { siblingsIn } from './siblings.ts';
import { declaredMaxSurge } from './template-rules.ts';

export interface MoveOptions extends Pick<
  DrainOptions,
  'surge' | 'allowDowntime' | 'gracePeriodSeconds' | 'signal'
> {
  /** From then on, a step evicts only a pod that has been replaced, and gives up instead of waiting. Default: never. */
  deadline?: Date | undefined;
}

/** A pod, or its key. With a UID, another pod of that name counts as gone. */
export type PodReference = V1Pod | { namespace: string; name: string; uid?: string | undefined };

type GiveUpReason = 'refused' | 'replacement-not-ready' | 'timeout';

export interface MoveStepResult {
  /** The pod is terminating, or gone. */
  done: boolean;
  /** What was done, or what the move waits for. */
  message: string;
  /** The move has been given up. The pod runs on, and is back in its ReplicaSet. */
  error?: Error & { reason: GiveUpReason };
  /** When to take the next step. Absent once it is done. */
  requeueAfterMs?: number;
}

export interface MoveCheck {
  /** The pod should not be evicted yet: a surge is needed and possible, or is waiting for its replacement. */
  needsSurge: boolean;
  /** `drain`: a Keelson drain has cordoned its node, or has surged it. `move`: `moveStep` has surged it. */
  movedBy?: 'drain' | 'move';
  /** Why it needs no surge, or can have none. */
  noSurge?: NoSurge;
}

const REQUEUE_MS = 1000;
const REQUEUE_AFTER_ERROR_MS = 10_000;

/**
 * Says whether an eviction of this pod should wait for a surge. It only reads, so it takes a cache as well as a
 * client, and it does not look at the cluster's room. A pod that is gone needs no surge.
 *
 * @example
 * const { needsSurge, movedBy } = await checkMove(client, { namespace: 'shop', name: 'web-5d9c-x7k2p' });
 */
export async function checkMove(
  client: Reader,
  reference: PodReference,
  options: Omit<MoveOptions, 'deadline'> = {},
): Promise<MoveCheck> {
  checkDrainOptions(options);
  const pod = await readPod(client, reference, options);
  if (!pod) return { needsSurge: false };
  return withDeadline({ signal: options.signal }, async (signal) => {
    const record = readSurgeRecord(pod);
    if (record) {
      const health = await readHealth(client, pod, record.replicaSet, signal);
      return { needsSurge: !isBack(health, record.readyPods), movedBy: record.by ?? 'drain' };
    }
    const { action, noSurge } = await createJudge(client, pod, options, signal).decide(pod, {
      withBudgets: true,
    });
    if (action !== 'surge') return { needsSurge: false, ...(noSurge && { noSurge }) };
    const node = await getIfExists(client, Nodes, { name: pod.spec?.nodeName ?? '' }, { signal });
    return { needsSurge: true, ...(node && isOurCordon(node) && { movedBy: 'drain' as const }) };
  });
}

/**
 * Takes one step in moving a pod: it starts the replacement if that is needed, and evicts the pod, within its budget,
 * once the replacement is available. It waits for nothing and cordons nothing, and any process can take the next step.
 * It rejects if a request fails.
 *
 * @example
 * const { done, error, requeueAfterMs } = await moveStep(client, pod, { signal });
 * if (!done && !error) return { requeueAfterMs };
 */
export async function moveStep(
  client: DrainClient,
  reference: PodReference,
  { deadline, ...options }: MoveOptions = {},
): Promise<MoveStepResult> {
  checkClient(client);
  refuseDryRun(options);
  checkDrainOptions(options);
  if (deadline !== undefined && !(deadline instanceof Date && deadline.getTime() >= 0))
    throw new TypeError(`deadline must be a valid Date, but is ${quote(deadline)}.`);
  const isLate = deadline !== undefined && deadline.getTime() <= Date.now();
  const pod = await readPod(client, reference, options);
  if (!pod) return { done: true, message: 'The pod is terminating, or gone.' };
  return withDeadline({ signal: options.signal }, (signal) =>
    step(client, pod, { ...options, isLate }, signal),
  );
}

async function step(
  client: DrainClient,
  pod: V1Pod,
  { isLate, ...options }: MoveOptions & { isLate: boolean },
  signal: AbortSignal,
): Promise<MoveStepResult> {
  const say = (text: string): string => printable(`Pod ${podName(pod)} ${text}.`);
  const giveUp = async (reason: GiveUpReason, why: string): Promise<MoveStepResult> => {
    await restorePods(client, [pod], { signal });
    const message = say(`stays: ${why}`);
    const error = Object.assign(new Error(message), { reason });
    return { done: false, message, error, requeueAfterMs: REQUEUE_AFTER_ERROR_MS };
  };
  const waits = async (text: string): Promise<MoveStepResult> =>
    isLate
      ? giveUp('timeout', `its time is up, and it ${text}`)
      : { done: false, message: say(text), requeueAfterMs: REQUEUE_MS };
  const prospects = new Prospects(client, { isDraining: () => false, signal });
  const foresee: JudgeContext['foresee'] = (one, surges) => prospects.of(one, { surges });
  const judge = createJudge(client, pod, options, signal, dependsOnRoom(options) ? foresee : undefined);
  const limits = surgeLimitsOf(options);

  const review = async (record: SurgeRecord): Promise<NoSurge | MoveStepResult | undefined> => {
    const now = await readHealth(client, pod, record.replicaSet, signal);
    const outcome = reviewSurge(record, now, { ...limits, startedAt: startOf(record), givesWay: false });
    if ('remainingMs' in outcome)
      return waits(`waits for its replacement${now.holdup ? `: ${now.holdup.message}` : ''}`);
    return 'failure' in outcome ? outcome.failure : undefined;
  };
  const release = async (owners: Owners): Promise<MoveStepResult> => {
    const { pods, released } = await readHealth(client, pod, keyOf(owners.replicaSet).name, signal);
    const siblings = siblingsIn([...pods, ...released], owners.replicaSet);
    if (siblings.released.length >= Math.min(limits.maxPerWorkload, declaredMaxSurge(owners.deployment)))
      return waits('waits for the surge of a sibling');
    await releasePod(client, pod, owners, siblings, 'move');
    return waits('waits for its replacement');
  };

  const record = readSurgeRecord(pod);
  const failedSurge = record && (await review(record));
  if (failedSurge && 'done' in failedSurge) return failedSurge;
  const isReplaced = record !== undefined && !failedSurge;
  if (isLate && !record) return waits('has not been replaced');
  const verdict = isReplaced ? undefined : await judge.decide(pod, { withBudgets: true, failedSurge });
  if (verdict?.action === 'surge' && verdict.owners) return release(verdict.owners);
  if (verdict?.action === 'wait') return waits('waits for a sibling to be Ready');
  if (verdict?.action === 'refuse')
    return giveUp('refused', describeDowntime(verdict) + adviceFor(['downtime'], verdict.downtime));
  if (verdict && (verdict.action !== 'evict' || isLate))
    return giveUp('replacement-not-ready', verdict.reason);
  const answer = await evictInTurn(client, pod, verdict?.turn, {
    gracePeriodSeconds: options.gracePeriodSeconds,
    signal,
  });
  if (answer.kind === 'error' && !POLICY_DENIAL.test(answer.message)) throw answer.error;
  if (answer.kind === 'contested')
    return { ...(await waits('waits for its turn')), requeueAfterMs: REQUEUE_MS + answer.pauseMs };
  if ('message' in answer) return waits(`is blocked: ${answer.message.replace(/\.$/, '')}`);
  // Gateways and webhooks answer 404 and 409 too.
  if (answer.kind !== 'accepted' && (await readPod(client, pod, { signal }))) return waits('is still there');
  return { done: true, message: say(isReplaced ? 'was replaced, and then evicted' : 'was evicted') };
}

/** Looking for room reads the whole cluster. It changes nothing if every surge is tried and no downtime is refused. */
function dependsOnRoom({ surge, allowDowntime }: MoveOptions): boolean {
  return !(allowDowntime === 'lasting' && typeof surge === 'object' && surge.otherwise === 'fail');
}

/** Resolves to nothing if it is gone, or on its way. */
async function readPod(
  client: Reader,
  reference: PodReference,
  { signal }: Abortable,
): Promise<V1Pod | undefined> {
  const key = (reference as V1Pod | undefined)?.metadata ?? (reference as V1ObjectMeta | undefined);
  if (!key?.namespace || !key.name)
    throw new TypeError(`pod must be a pod, or its namespace and name, but is ${quote(reference)}.`);
  const pod = await getIfExists(
    client,
    Pods,
    { namespace: key.namespace, name: key.name, uid: key.uid },
    { signal },
  );
  return pod && !isTerminating(pod) ? pod : undefined;
}

async function readHealth(
  client: Reader,
  pod: V1Pod,
  replicaSet: string,
  signal: AbortSignal,
): Promise<Health> {
  const workload = replicaSetOf(pod, replicaSet);
  const controller = await readController(client, workload, signal);
  const pods = controller ? (await client.list(Pods, { ...podSelection(controller), signal })).items : [];
  return healthOf(workload, controller, pods, new Set());
}

function createJudge(
  client: Reader,
  pod: V1Pod,
  options: MoveOptions,
  signal: AbortSignal,
  foresee?: JudgeContext['foresee'],
): Judge {
  const { namespace } = keyOf(pod);
  return new Judge({
    client,
    options,
    signal,
    foresee,
    ledger: new Ledger(),
    // Whoever evicts this pod is likely to evict its neighbours too.
    isDraining: (nodeName) => nodeName === pod.spec?.nodeName,
    nodeReturns: false,
    startedAt: () => Date.now(),
    retry: (request) => request(),
    budgetsOf: async (one) =>
      // Not the array, which would be indexed for one lookup.
      budgetsOf(one, (await client.list(PodDisruptionBudgets, { namespace, signal })).items.values()),
  });
}
