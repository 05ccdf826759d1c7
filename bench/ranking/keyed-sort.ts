import { POD_DELETION_COST } from '@keelson/cloneset-utils';
import type { V1Pod } from '@kubernetes/client-node';

type Row = Record<
  'assigned' | 'phase' | 'ready' | 'cost' | 'rank' | 'readyAt' | 'restarts' | 'createdAt',
  number
> & {
  pod: V1Pod;
};

/**
 * The peer: same-node ranking and sort as one would write them for speed. It reads each pod once for both steps,
 * keeps the rank in the row, validates nothing, and knows that times are Dates.
 */
export function keyedSort(pods: readonly V1Pod[]): V1Pod[] {
  const rows = pods.map(toRow);
  const rowsByNode = new Map<string, Row[]>();
  for (const row of rows) {
    const node = row.pod.spec?.nodeName;
    if (node && !rowsByNode.get(node)?.push(row)) rowsByNode.set(node, [row]);
  }
  for (const neighbours of rowsByNode.values()) {
    neighbours.sort(compareRows).forEach((row, index) => (row.rank = neighbours.length - 1 - index));
  }
  return rows.sort(compareRows).map((row) => row.pod);
}

function toRow(pod: V1Pod): Row {
  const ready = pod.status?.conditions?.find(({ type, status }) => type === 'Ready' && status === 'True');
  return {
    pod,
    assigned: pod.spec?.nodeName ? 1 : 0,
    phase: pod.status?.phase === 'Running' ? 2 : Number(pod.status?.phase === 'Unknown'),
    ready: ready ? 1 : 0,
    cost: Number(pod.metadata?.annotations?.[POD_DELETION_COST] ?? 0),
    rank: 0,
    readyAt: ready?.lastTransitionTime?.getTime() ?? 0,
    restarts:
      pod.status?.containerStatuses?.reduce((most, { restartCount }) => Math.max(most, restartCount), 0) ?? 0,
    createdAt: pod.metadata?.creationTimestamp?.getTime() ?? 0,
  };
}

function compareRows(a: Row, b: Row): number {
  return (
    a.assigned - b.assigned ||
    a.phase - b.phase ||
    a.ready - b.ready ||
    a.cost - b.cost ||
    b.rank - a.rank ||
    b.readyAt - a.readyAt ||
    b.restarts - a.restarts ||
    b.createdAt - a.createdAt
  );
}
