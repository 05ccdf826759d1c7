import {
  type Abortable,
  formatKey,
  type KubeClient,
  type ObjectKey,
  Pods,
  retryOnConflict,
} from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1Pod } from '@kubernetes/client-node';
import { exitStatus } from './pod-status.ts';

export interface FinishOptions extends Abortable {
  /** From 0 to 255. Default 0. */
  exitCode?: number | undefined;
}

export async function finishPod(
  client: Pick<KubeClient, 'get' | 'patch'>,
  nodeNames: ReadonlySet<string>,
  key: ObjectKey,
  { exitCode = 0, signal }: FinishOptions = {},
): Promise<V1Pod> {
  if (!Number.isInteger(exitCode) || exitCode < 0 || exitCode > 255)
    throw new RangeError(`exitCode must be an integer from 0 to 255, but is ${quote(exitCode)}.`);
  return retryOnConflict(
    async () => {
      const pod = await client.get(Pods, key, { signal });
      if (pod.status?.phase !== 'Running' || !nodeNames.has(pod.spec?.nodeName ?? '')) {
        throw new Error(
          `Pod ${formatKey(key)} is not Running on a node of this simulation, so it cannot finish. Wait until it is.`,
        );
      }
      const body = {
        metadata: { resourceVersion: pod.metadata?.resourceVersion },
        status: exitStatus(pod, exitCode),
      };
      return client.patch(Pods, key, { type: 'merge', body }, { subresource: 'status', signal });
    },
    { signal },
  );
}
