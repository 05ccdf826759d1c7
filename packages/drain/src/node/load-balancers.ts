import type { V1Node } from '@kubernetes/client-node';
import { sleep } from '@keelson/core';
import { type Edit, mergeEdits, removeAnnotations } from '../live/edit.ts';
import {
  EXCLUDE_FROM_LOAD_BALANCERS,
  LEFT_LOAD_BALANCERS_AT,
  LOAD_BALANCER_LABEL_WAS,
} from '../facts/marks.ts';
import { timeIn } from '../facts/nodes.ts';
import type { Drain } from '../evict/drain.ts';

// The service controller reads the label as a Go boolean. Any other value excludes the node.
const GO_FALSE = /^(0|f|F|false|False|FALSE)$/;

/** Gives external load balancers time to stop sending traffic through the node. */
export async function leaveLoadBalancers(drain: Drain, wasEmpty: boolean): Promise<void> {
  const delayMs = drain.options.leaveLoadBalancers?.delayMs;
  if (delayMs === undefined) return;
  const now = Date.now();
  await drain.liveNode.edit(exclude);
  const { isStepped, isResumed, startedAt } = drain.checkpoint;
  const leftAt = timeIn(drain.node, LEFT_LOAD_BALANCERS_AT) ?? (isStepped ? startedAt : now);
  // A time in the future, from another machine's clock, counts as now.
  const remainingMs = delayMs - Math.max(0, Date.now() - leftAt);
  // Without our annotation, a reconciler would repeat the delay each time it checks an empty node.
  const isRecheck = isStepped && wasEmpty && !isResumed && leftAt === startedAt;
  if (remainingMs <= 0 || !drain.node || isRecheck) return;
  drain.journal.showWait({ for: 'load-balancers', names: [drain.nodeName] });
  await sleep(remainingMs, { signal: drain.signal });
  drain.journal.showWait(undefined);
}

/** A node that is already excluded gets no annotation, so that `uncordonNode` leaves its label. */
function exclude({ metadata }: V1Node): Edit | undefined {
  const value = metadata?.labels?.[EXCLUDE_FROM_LOAD_BALANCERS];
  if (value !== undefined && !GO_FALSE.test(value)) return undefined;
  return {
    metadata: {
      labels: { [EXCLUDE_FROM_LOAD_BALANCERS]: 'true' },
      annotations: {
        [LEFT_LOAD_BALANCERS_AT]: new Date().toISOString(),
        [LOAD_BALANCER_LABEL_WAS]: value ?? null,
      },
    },
  };
}

export function rejoinLoadBalancers(node: V1Node): Edit | undefined {
  const { labels, annotations } = node.metadata ?? {};
  const isOurs = annotations?.[LEFT_LOAD_BALANCERS_AT] && labels?.[EXCLUDE_FROM_LOAD_BALANCERS] === 'true';
  const before = annotations?.[LOAD_BALANCER_LABEL_WAS] ?? '';
  return mergeEdits([
    removeAnnotations(node, LEFT_LOAD_BALANCERS_AT, LOAD_BALANCER_LABEL_WAS),
    isOurs
      ? { metadata: { labels: { [EXCLUDE_FROM_LOAD_BALANCERS]: GO_FALSE.test(before) ? before : null } } }
      : undefined,
  ]);
}
