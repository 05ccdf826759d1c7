import type { V1Pod } from '@kubernetes/client-node';
import { checkCount } from '@keelson/core/toolkit';
import { podName } from './pods.ts';

/** The first `n` pods as `namespace/name`, then how many more there are. */
export function podListToString(pods: readonly V1Pod[], n: number): string {
  checkCount('n', n, 0);
  const names = pods.map(podName);
  return (names.length > n ? [...names.slice(0, n), `... (${names.length - n} more)`] : names).join(', ');
}
