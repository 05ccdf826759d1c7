import type { V1Node } from '@kubernetes/client-node';
import { groupBy } from '../facts/group-by.ts';
import type { Turn } from './plan-turns.ts';

/** The nodes that are unavailable together, in turn. */
export interface Waves {
  names: string[][];
  /** Those of the first wave that the run has cordoned already, and will bring back. */
  resumed: ReadonlySet<string>;
}

const DOWNTIME_TAINT = /^node\.kubernetes\.io\/(not-ready|unreachable)$/;

/** A node that an earlier call left cordoned holds a slot, so it comes first, even if it is drained already. */
export function planWaves(
  turns: readonly Turn[],
  slots: number,
  groupOf: (node: V1Node | undefined) => string | undefined,
): Waves {
  const ordered = turns
    .filter(({ node, skip, isResumed }) => node && (!skip || isResumed))
    .sort((a, b) => Number(b.isResumed) - Number(a.isResumed));
  const waves = [...groupBy(ordered, ({ node }) => groupOf(node)).values()].flatMap((group) =>
    [...groupBy(group.entries(), ([index]) => Math.floor(index / slots)).values()].map((chunk) =>
      chunk.map(([, turn]) => turn),
    ),
  );
  return {
    names: waves.map((wave) => wave.map(({ name }) => name)),
    resumed: new Set(waves[0]?.filter(({ isResumed }) => isResumed).map(({ name }) => name)),
  };
}

/** The node as it will be when its slot is free again. */
export function inService(node: V1Node): V1Node {
  const taints = (node.spec?.taints ?? []).filter(({ key }) => !DOWNTIME_TAINT.test(key));
  return { ...node, spec: { ...node.spec, unschedulable: false, taints } };
}
