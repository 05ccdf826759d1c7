import type { V1Pod } from '@kubernetes/client-node';
import { abandon } from './abandon.ts';
import { checkpoint } from './checkpoint.ts';
import { conditions } from './conditions.ts';
import { cordon } from './cordon.ts';
import { deadline } from './deadline.ts';
import type { Feature } from './feature.ts';
import { loadBalancers } from './load-balancers.ts';
import { namedRun } from './named-run.ts';
import { replacements } from './replacements.ts';
import { rollback } from './rollback.ts';
import { surge } from './surge/surge.ts';
import { volumes } from './volumes.ts';

const AFTER_CORDON = [checkpoint, abandon, conditions, volumes, replacements, deadline, loadBalancers, surge];

/** The annotations that a new cordon removes. */
export const STALE_MARKS: readonly string[] = AFTER_CORDON.flatMap(({ staleMarks }) => staleMarks ?? []);

const UNDOABLE = [cordon(STALE_MARKS), ...AFTER_CORDON, namedRun];

/** The one list that drains, plans and uncordons fold. Outermost first: each wraps those after it. */
export const FEATURES: readonly Feature[] = [rollback(UNDOABLE), ...UNDOABLE];

export function viewForFilters(pod: V1Pod): V1Pod {
  return FEATURES.reduce((viewed, feature) => feature.viewForFilters?.(viewed) ?? viewed, pod);
}
