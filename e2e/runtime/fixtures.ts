import { ConfigMaps, type KubeClient } from '@keelson/core';
import type { V1ConfigMap } from '@kubernetes/client-node';

export { recordingLogger, start } from '../../packages/runtime/src/run.test-support.ts';

/** Short, yet long enough for a renewal on a loaded machine. */
export const TIMINGS = { leaseDurationMs: 6000, renewDeadlineMs: 5000, retryPeriodMs: 250 };

/** Creates a ConfigMap with one value, or changes that value. */
export function putValue(
  client: KubeClient,
  namespace: string,
  name: string,
  value = '1',
): Promise<V1ConfigMap> {
  return client.patch(
    ConfigMaps,
    { namespace, name },
    { type: 'apply', body: { data: { value } } },
    { fieldManager: 'test' },
  );
}
