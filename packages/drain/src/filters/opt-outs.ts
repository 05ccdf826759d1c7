import { quote } from '@keelson/core';
import { isFinished, isTerminating } from '../pods/pod-facts.ts';
import {
  makePodDeleteStatusOkay,
  makePodDeleteStatusWaitCompleted,
  makePodDeleteStatusWithError,
  type PodFilter,
} from './status.ts';

export interface OptOutOptions {
  /** `refuse` (the default) does not drain the node. `wait` waits for the pod to finish or drop the annotation. */
  action?: 'refuse' | 'wait' | undefined;
}

/** Honours `karpenter.sh/do-not-disrupt`, with any value but `false`. */
export function doNotDisruptFilter(options: OptOutOptions = {}): PodFilter {
  return optOutFilter('karpenter.sh/do-not-disrupt', (value) => value !== 'false', options);
}

/** Honours `cluster-autoscaler.kubernetes.io/safe-to-evict: "false"`. */
export function safeToEvictFilter(options: OptOutOptions = {}): PodFilter {
  return optOutFilter(
    'cluster-autoscaler.kubernetes.io/safe-to-evict',
    (value) => value === 'false',
    options,
  );
}

function optOutFilter(
  annotation: string,
  protects: (value: string) => boolean,
  { action = 'refuse' }: OptOutOptions,
): PodFilter {
  if (action !== 'refuse' && action !== 'wait') {
    throw new TypeError(`action must be "refuse" or "wait", but is ${quote(action)}.`);
  }
  const message = `its annotation ${annotation} forbids eviction`;
  return (pod) => {
    const value = pod.metadata?.annotations?.[annotation];
    if (value === undefined || !protects(value) || isFinished(pod) || isTerminating(pod))
      return makePodDeleteStatusOkay();
    return action === 'wait'
      ? makePodDeleteStatusWaitCompleted(message)
      : makePodDeleteStatusWithError(message);
  };
}
