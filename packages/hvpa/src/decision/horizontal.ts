import type { BlockingReason } from '../api/hvpa.ts';
import { awaitsWindow, isTooSoon, type Situation } from './situation.ts';

export interface HorizontalStep {
  from: number;
  to: number;
  blockedBy: BlockingReason | undefined;
}

/** The horizontal share of what the HPA asks for, if there is one. */
export function decideHorizontally(situation: Situation): HorizontalStep | undefined {
  const { hvpa, currentReplicas: from, desiredReplicas, vpaWeight } = situation;
  if (hvpa.metadata?.annotations?.['hpa-controller'] !== 'hvpa' || !hvpa.spec.hpa.deploy) return undefined;
  const share = ((desiredReplicas - from) * (100 - vpaWeight)) / 100;
  if (share === 0) return undefined;
  const to = from + (share > 0 ? Math.ceil(share) : Math.floor(share));
  return { from, to, blockedBy: findBlocker(share > 0 ? 'up' : 'down', situation) };
}

function findBlocker(direction: 'up' | 'down', situation: Situation): BlockingReason | undefined {
  const policy = situation.settings.hpa[direction];
  const isUrgent = direction === 'up' && situation.override;
  if (policy.mode === 'Off') return 'UpdatePolicy';
  if (awaitsWindow(policy, situation)) return 'MaintenanceWindow';
  if ((isTooSoon(policy, situation) || situation.isRepeat.hpa) && !isUrgent) return 'StabilizationWindow';
  return undefined;
}
