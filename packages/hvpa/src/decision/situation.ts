import type { Hvpa } from '../api/hvpa.ts';
import type { Policy, Settings } from '../spec/settings.ts';

/** The part of an HPA's status that decisions read. It is the same in `autoscaling/v2` and `v2beta1`. */
export interface HpaStatus {
  currentReplicas?: number | undefined;
  desiredReplicas?: number | undefined;
  conditions?: { type: string; status: string }[] | undefined;
}

/** The inputs that the horizontal and vertical decisions share. */
export interface Situation {
  hvpa: Hvpa;
  settings: Settings;
  hpaStatus: HpaStatus | undefined;
  currentReplicas: number;
  desiredReplicas: number;
  vpaWeight: number;
  /** A pod ran out of memory since the last scaling. */
  override: boolean;
  inMaintenanceWindow: boolean;
  /** `Infinity` if the target was never scaled. */
  sinceLastScalingMs: number;
  /** The axis has just taken a step towards this same recommendation. */
  isRepeat: { hpa: boolean; vpa: boolean };
}

export function isTooSoon(policy: Policy, situation: Situation): boolean {
  return situation.sinceLastScalingMs < policy.stabilizationMs;
}

export function awaitsWindow(policy: Policy, situation: Situation): boolean {
  return policy.mode === 'MaintenanceWindow' && !situation.inMaintenanceWindow;
}
