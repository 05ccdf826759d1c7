import { getControllerOf } from '@keelson/core';
import { beforeSurge } from '../facts/surge-record.ts';
import { controllerKindOf } from './controllers.ts';
import type { Move } from './simulation/scenario.ts';
import type { MoveForecast } from './simulation/simulate.ts';

/** What would become of a pod's replacement. A drain and its plan decide from this. */
export interface Prospect {
  /**
   * - `beside`: it can start while the original runs. Only for a pod that surges.
   * - `after`: it has a place once the original has gone. A surge is certain not to start.
   * - `own-node`: it can run only on the original's node.
   * - `no-room`: no node takes it. A new one might.
   * - `refused`: it would not be created.
   * - `not-replaced`: no controller will create one.
   * - `unknown`: it competes for the last room, or depends on what is not modelled or could not be read.
   */
  place: 'beside' | 'after' | 'own-node' | 'no-room' | 'refused' | 'not-replaced' | 'unknown';
  /** Why it is not `beside`. Empty for `after`, if the pod does not surge. */
  reasons: string[];
  /** Looked for only if some pod has `no-room`, or surges and has `own-node`. */
  hasAutoscaler: boolean;
  /** Why the server was not asked whether it would create the replacement. `place` assumes that it would. */
  unchecked?: string | undefined;
}

export function placeOf(move: Move, forecast: MoveForecast | undefined): Omit<Prospect, 'hasAutoscaler'> {
  const { unchecked, denial = move.refusals?.evict } = move;
  const answer = (place: Prospect['place'], ...reasons: string[]): ReturnType<typeof placeOf> => ({
    place,
    reasons,
    ...(unchecked && { unchecked }),
  });
  const pod = beforeSurge(move.pod);
  const owner = getControllerOf(pod);
  if (owner && !controllerKindOf(pod))
    return answer('unknown', `its ${owner.kind} decides how it is replaced`);
  if (move.isBound) return answer('own-node', 'its template sets nodeName to this node');
  if (!move.replacement) return answer('not-replaced', 'nothing will recreate it');
  if (denial) return answer('refused', denial);
  if (!forecast) return answer('unknown', move.unknown ?? 'it is no longer on the node');
  const { placement, noSurge } = forecast;
  if (placement.result === 'pinned') return answer('own-node', ...placement.reasons);
  if (placement.result === 'nowhere') return answer('no-room', ...placement.reasons);
  if (placement.result === 'tight' || placement.result === 'unknown')
    return answer('unknown', ...placement.reasons);
  return move.surges && !noSurge ? answer('beside') : answer('after', ...(noSurge ?? []));
}
