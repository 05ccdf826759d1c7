import type { V1Node } from '@kubernetes/client-node';
import { groupBy } from '../facts/group-by.ts';
import type { PlanDrainsOptions } from './plan-options.ts';
import type { Turn } from './plan-turns.ts';

/** In what order the nodes go out of service. */
export interface Course {
  /** The nodes that are unavailable together, in turn. */
  waves: string[][];
  waveOf: ReadonlyMap<string, number>;
  /** Those of the first wave that the run has cordoned already, and will bring back. */
  resumed: ReadonlySet<string>;
  /** Each wave is back before the next starts. */
  comesBack: boolean;
  /** Whether the pods of all these nodes may be down at once, if the drains do not look out for that. */
  mayOverlap: (nodeNames: readonly string[]) => boolean;
}

const DOWNTIME_TAINT = /^node\.kubernetes\.io\/(not-ready|unreachable)$/;

/** A node that an earlier call left cordoned holds a slot, so it comes first, even if it is drained already. */
export function planWaves(
  turns: readonly Pick<Turn, 'name' | 'node' | 'skip' | 'isResumed'>[],
  limit: number,
  { keepCordoned, groupBy: label, settle, waitForReplacements }: PlanDrainsOptions,
): Course {
  const slots = keepCordoned ? Infinity : limit;
  const groups = new Map(
    turns.map(({ name, node }) => [
      name,
      label && !keepCordoned ? node?.metadata?.labels?.[label] : undefined,
    ]),
  );
  const ordered = turns
    .filter(({ node, skip, isResumed }) => node && (!skip || isResumed))
    .sort((a, b) => Number(b.isResumed) - Number(a.isResumed));
  const waves = [...groupBy(ordered, ({ name }) => groups.get(name)).values()].flatMap((group) =>
    [...groupBy(group.entries(), ([index]) => Math.floor(index / slots)).values()].map((chunk) =>
      chunk.map(([, turn]) => turn),
    ),
  );
  return {
    waves: waves.map((wave) => wave.map(({ name }) => name)),
    waveOf: new Map(waves.flatMap((wave, index) => wave.map(({ name }) => [name, index]))),
    resumed: new Set(waves[0]?.filter(({ isResumed }) => isResumed).map(({ name }) => name)),
    comesBack: !keepCordoned,
    // Slots free up in any order, so any nodes of one group may be out together, whatever wave they were given.
    mayOverlap: (names) =>
      (settle === false && !waitForReplacements) ||
      (new Set(names).size <= slots && new Set(names.map((name) => groups.get(name))).size <= 1),
  };
}

/** The node as it will be when its slot is free again. */
export function inService(node: V1Node): V1Node {
  const taints = (node.spec?.taints ?? []).filter(({ key }) => !DOWNTIME_TAINT.test(key));
  return { ...node, spec: { ...node.spec, unschedulable: false, taints } };
}
