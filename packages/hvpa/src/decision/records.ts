import {
  type BlockedScaling,
  BLOCKING_REASONS,
  type BlockingReason,
  type ScalingStatus,
} from '../api/hvpa.ts';
import type { ContainerRecommendation, VpaStatus } from '../api/vpa.ts';
import type { HorizontalStep } from './horizontal.ts';
import type { VerticalStep, VerticalSteps } from './vertical.ts';

/** One entry for each reason: first those of the vertical steps, in a fixed order. */
export function recordBlocked(
  horizontal: HorizontalStep | undefined,
  vertical: VerticalSteps,
): BlockedScaling[] {
  const byReason = new Map<BlockingReason, ScalingStatus>();
  for (const reason of BLOCKING_REASONS) {
    const blocked = amountsOf(vertical, (step) =>
      step.blockedBy === reason ? step.recommended : undefined,
    ).filter(({ target }) => Object.keys(target).length > 0);
    if (blocked.length > 0) byReason.set(reason, { hpaStatus: {}, vpaStatus: asVpaStatus(blocked) });
  }
  if (horizontal?.blockedBy) {
    const vpaStatus = byReason.get(horizontal.blockedBy)?.vpaStatus ?? {};
    byReason.set(horizontal.blockedBy, { hpaStatus: recordReplicas(horizontal), vpaStatus });
  }
  return Array.from(byReason, ([reason, scalingStatus]) => ({ reason, scalingStatus }));
}

export function recordReplicas({ from, to }: HorizontalStep): ScalingStatus['hpaStatus'] {
  return { ...(from > 0 && { currentReplicas: from }), ...(to > 0 && { desiredReplicas: to }) };
}

/** Every container that has a recommendation, with the requests that it is given. */
export function recordRequests(vertical: VerticalSteps): VpaStatus {
  return asVpaStatus(amountsOf(vertical, (step) => (step.blockedBy ? undefined : step.size.request)));
}

function amountsOf(
  vertical: VerticalSteps,
  amountOf: (step: VerticalStep) => string | undefined,
): ContainerRecommendation[] {
  return Array.from(vertical, ([containerName, steps]) => {
    const target: ContainerRecommendation['target'] = {};
    for (const step of steps) {
      const amount = amountOf(step);
      if (amount !== undefined) target[step.resource] = amount;
    }
    return { containerName, target };
  });
}

function asVpaStatus(containerRecommendations: ContainerRecommendation[]): VpaStatus {
  return { recommendation: { containerRecommendations } };
}
