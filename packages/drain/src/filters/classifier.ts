import type { V1Pod } from '@kubernetes/client-node';
import { type KubeClient, mapConcurrently } from '@keelson/core';
import { untilAborted } from '@keelson/core/toolkit';
import { hasEmptyDirOnDisk, hasEphemeralVolume, isFinished, isTerminating } from '../facts/pods.ts';
import { beforeSurge } from '../facts/surge-record.ts';
import { isManaged, localDataOf, ORPHAN_WARNING } from './built-in.ts';
import { buildChain, type ChainOptions, runChain } from './chain.ts';
import { protectJobs } from './jobs.ts';
import { doNotDisruptFilter } from './opt-outs.ts';
import { selfFilter } from './self.ts';
import { isEvicted, type PodDelete, type PodDeleteStatus, type RefusalCode } from './status.ts';

export type { PodDelete } from './status.ts';

export type Classifier = (pods: readonly V1Pod[], signal: AbortSignal | undefined) => Promise<PodDelete[]>;

interface ClassifierOptions extends Pick<ChainOptions, 'rules' | 'filters'> {
  self?: { namespace: string; name: string } | undefined;
  force?: boolean | undefined;
  deleteEmptyDirData?: boolean | 'memory' | undefined;
  doNotDisrupt?: 'wait' | 'refuse' | 'ignore' | undefined;
  allowDowntime?: unknown;
}

const CONCURRENT_PODS = 10;

/**
 * The classification of drains, plans and `DrainHelper`. The filters see a surged pod as it was before the surge.
 * What protects work and data comes after all of them, so that a pod which a filter skips holds nothing up.
 */
export function createClassifier(
  client: Pick<KubeClient, 'get'>,
  options: ClassifierOptions,
  extras: Omit<ChainOptions, 'filters'> = {},
): Classifier {
  const { self, rules, filters, force, doNotDisrupt = 'wait' } = options;
  const chain = [
    selfFilter(self),
    ...buildChain(client, { rules, filters, ...extras }),
    ...(doNotDisrupt === 'ignore' ? [] : [doNotDisruptFilter({ action: doNotDisrupt })]),
  ];
  const classify = async (pods: readonly V1Pod[], signal: AbortSignal | undefined): Promise<PodDelete[]> => {
    const context = { signal };
    const filter = async (pod: V1Pod): Promise<PodDelete> => ({
      pod,
      status: await runChain(chain, beforeSurge(pod), context),
    });
    const filtered = await mapConcurrently(pods, filter, { concurrency: CONCURRENT_PODS, signal });
    const mayGuess = options.allowDowntime === 'lasting';
    const verdicts = force ? filtered : await protectJobs(client, filtered, { mayGuess, signal });
    return verdicts.map(({ pod, status }) => ({
      pod,
      status: refuseLoss(beforeSurge(pod), status, options),
    }));
  };
  // A filter that ignores the signal must not outlast a timeout.
  return (pods, signal) => untilAborted(classify(pods, signal), signal);
}

function refuseLoss(
  pod: V1Pod,
  status: PodDeleteStatus,
  { force, deleteEmptyDirData }: ClassifierOptions,
): PodDeleteStatus {
  if (!isEvicted(status) || isFinished(pod) || isTerminating(pod)) return status;
  const losses = new Map<RefusalCode, string>();
  if (!force && (!isManaged(pod) || status.message?.includes(ORPHAN_WARNING)))
    losses.set('unmanaged', 'nothing will recreate it');
  const data = localDataOf(pod);
  const isOnDisk = hasEmptyDirOnDisk(pod) || hasEphemeralVolume(pod);
  if (data && (isOnDisk ? deleteEmptyDirData !== true : !deleteEmptyDirData))
    losses.set(isOnDisk ? 'empty-dir' : 'memory-empty-dir', `its ${data} data would be lost`);
  if (losses.size === 0) return status;
  return {
    ...status,
    reason: 'Error',
    message: [...losses.values()].join(', '),
    refusals: [...losses.keys()],
  };
}
