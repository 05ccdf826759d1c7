import type { V1Pod } from '@kubernetes/client-node';
import { type KubeClient, mapConcurrently, untilAborted } from '@keelson/core';
import type { DrainOptions } from '../options.ts';
import { hasEmptyDir, isFinished, isTerminating, podName } from '../pods/pod-facts.ts';
import { isManaged, ORPHAN_WARNING } from './built-in.ts';
import { buildChain, runChain } from './chain.ts';
import {
  makePodDeleteStatusOkay,
  makePodDeleteStatusSkip,
  type PodDeleteStatus,
  type PodFilter,
} from './status.ts';

/** A pod, and what is to happen to it. */
export interface PodDelete {
  pod: V1Pod;
  status: PodDeleteStatus;
}

export type Classifier = (pods: readonly V1Pod[], signal: AbortSignal | undefined) => Promise<PodDelete[]>;

const CONCURRENT_PODS = 10;

export function classifyWith(chain: readonly PodFilter[]): Classifier {
  return (pods, signal) => {
    const context = { signal };
    const classify = async (pod: V1Pod): Promise<PodDelete> => ({
      pod,
      status: await runChain(chain, pod, context),
    });
    // A filter that ignores the signal must not outlast a timeout.
    return untilAborted(mapConcurrently(pods, classify, { concurrency: CONCURRENT_PODS, signal }), signal);
  };
}

/** The classification of `drainNode` and `planDrain`, which lose no data unasked. */
export function createCarefulClassifier(client: Pick<KubeClient, 'get'>, options: DrainOptions): Classifier {
  const { self, rules, filters } = options;
  const skipSelf: PodFilter = (pod) =>
    self && podName(pod) === `${self.namespace}/${self.name}`
      ? makePodDeleteStatusSkip('it runs this drain')
      : makePodDeleteStatusOkay();
  const classify = classifyWith([skipSelf, ...buildChain(client, { rules, filters })]);
  return async (pods, signal) =>
    (await classify(pods, signal)).map(({ pod, status }) => ({
      pod,
      status: refuseLoss(pod, status, options),
    }));
}

/** After the whole chain, so that a pod which a later filter skips is no reason to refuse. */
function refuseLoss(
  pod: V1Pod,
  status: PodDeleteStatus,
  { force, deleteEmptyDirData }: DrainOptions,
): PodDeleteStatus {
  if (status.drainBehavior !== 'Drain' || status.reason === 'Error' || isFinished(pod) || isTerminating(pod))
    return status;
  const losses = [
    !force &&
      (!isManaged(pod) || status.message?.includes(ORPHAN_WARNING)) &&
      'nothing will recreate it (allow with force)',
    !deleteEmptyDirData &&
      hasEmptyDir(pod) &&
      'its emptyDir data would be lost (allow with deleteEmptyDirData)',
  ].filter(Boolean);
  return losses.length > 0 ? { ...status, reason: 'Error', message: losses.join(', ') } : status;
}
