import type { V1Pod } from '@kubernetes/client-node';
import { type KubeClient, mapConcurrently } from '@keelson/core';
import { untilAborted } from '@keelson/core/toolkit';
import { hasEmptyDir, hasEmptyDirOnDisk, isFinished, isTerminating, podName } from '../facts/pods.ts';
import { beforeSurge } from '../facts/surge-record.ts';
import { isManaged, ORPHAN_WARNING } from './built-in.ts';
import { buildChain, type ChainOptions, runChain } from './chain.ts';
import {
  makePodDeleteStatusOkay,
  makePodDeleteStatusSkip,
  type PodDeleteStatus,
  type PodFilter,
  type RefusalCode,
} from './status.ts';

/** A pod, and what is to happen to it. */
export interface PodDelete {
  pod: V1Pod;
  status: PodDeleteStatus;
}

export type Classifier = (pods: readonly V1Pod[], signal: AbortSignal | undefined) => Promise<PodDelete[]>;

interface ClassifierOptions extends Pick<ChainOptions, 'rules' | 'filters'> {
  self?: { namespace: string; name: string } | undefined;
  force?: boolean | undefined;
  deleteEmptyDirData?: boolean | 'memory' | undefined;
}

const CONCURRENT_PODS = 10;

export function classifyWith(chain: readonly PodFilter[]): Classifier {
  return (pods, signal) => {
    const context = { signal };
    const classify = async (pod: V1Pod): Promise<PodDelete> => ({
      pod,
      status: await runChain(chain, beforeSurge(pod), context),
    });
    // A filter that ignores the signal must not outlast a timeout.
    return untilAborted(mapConcurrently(pods, classify, { concurrency: CONCURRENT_PODS, signal }), signal);
  };
}

/** The classification of drains and plans. It refuses to lose data unless the options allow that. */
export function createClassifier(client: Pick<KubeClient, 'get'>, options: ClassifierOptions): Classifier {
  const { self, rules, filters } = options;
  const skipSelf: PodFilter = (pod) =>
    self && podName(pod) === `${self.namespace}/${self.name}`
      ? makePodDeleteStatusSkip('it runs this drain')
      : makePodDeleteStatusOkay();
  const classify = classifyWith([skipSelf, ...buildChain(client, { rules, filters })]);
  return async (pods, signal) =>
    (await classify(pods, signal)).map(({ pod, status }) => ({
      pod,
      status: refuseLoss(beforeSurge(pod), status, options),
    }));
}

/** Runs after the whole chain, so that a pod which a later filter skips is no reason to refuse. */
function refuseLoss(
  pod: V1Pod,
  status: PodDeleteStatus,
  { force, deleteEmptyDirData }: ClassifierOptions,
): PodDeleteStatus {
  if (status.drainBehavior !== 'Drain' || status.reason === 'Error' || isFinished(pod) || isTerminating(pod))
    return status;
  const losses = new Map<RefusalCode, string>();
  if (!force && (!isManaged(pod) || status.message?.includes(ORPHAN_WARNING)))
    losses.set('unmanaged', 'nothing will recreate it (allow with force)');
  if (deleteEmptyDirData !== true && hasEmptyDirOnDisk(pod))
    losses.set('empty-dir', 'its emptyDir data would be lost (allow with deleteEmptyDirData: true)');
  else if (!deleteEmptyDirData && hasEmptyDir(pod))
    losses.set(
      'memory-empty-dir',
      "its emptyDir data would be lost (allow with deleteEmptyDirData: 'memory')",
    );
  if (losses.size === 0) return status;
  return {
    ...status,
    reason: 'Error',
    message: [...losses.values()].join(', '),
    refusals: [...losses.keys()],
  };
}
