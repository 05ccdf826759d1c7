import type { V1Container } from '@kubernetes/client-node';
import { findCondition } from '@keelson/core';
import type { BlockingReason } from '../api/hvpa.ts';
import type { ResourceAmounts, VpaContainerPolicy, VpaStatus } from '../api/vpa.ts';
import { type Change, type ResourceName } from '../spec/settings.ts';
import { resize, type Size, sizeOf } from './resize.ts';
import { awaitsWindow, isTooSoon, type Situation } from './situation.ts';
import { RESOURCE_NAMES, type Unit, UNITS } from './units.ts';

/** What becomes of one resource of one container. */
export type VerticalStep = { resource: ResourceName } & (
  | { blockedBy: BlockingReason; recommended: string }
  | { blockedBy?: undefined; size: Size & { request: string } }
);

/** By container name, with an entry for each container that has a recommendation. */
export type VerticalSteps = Map<string, VerticalStep[]>;

const DISQUALIFYING_CONDITIONS = new Set(['ConfigUnsupported', 'ConfigDeprecated', 'LowConfidence']);

/** The vertical share of what the VPA recommends. */
export function decideVertically(
  containers: readonly V1Container[],
  vpaStatus: VpaStatus | undefined,
  situation: Situation,
): VerticalSteps {
  const steps: VerticalSteps = new Map();
  if (!vpaStatus || !isTrustworthy(vpaStatus)) return steps;
  const byName = new Map(containers.map((container) => [container.name, container]));
  for (const { containerName = '', target = {} } of vpaStatus.recommendation?.containerRecommendations ??
    []) {
    const container = byName.get(containerName);
    if (container) steps.set(containerName, decideContainer(container, target, situation));
  }
  return steps;
}

function isTrustworthy({ conditions }: VpaStatus): boolean {
  if (!conditions?.length) return true;
  const holding = conditions.filter(({ status }) => status === 'True').map(({ type }) => type);
  return (
    holding.includes('RecommendationProvided') && !holding.some((type) => DISQUALIFYING_CONDITIONS.has(type))
  );
}

function decideContainer(
  container: V1Container,
  target: ResourceAmounts,
  situation: Situation,
): VerticalStep[] {
  const policy = policyFor(container.name, situation);
  // Even where scaling is all horizontal, a pod that ran out of memory must be able to grow.
  const weight = situation.override ? Math.max(1, situation.vpaWeight) : situation.vpaWeight;

  return RESOURCE_NAMES.flatMap((resource): VerticalStep | [] => {
    const isControlled = policy?.controlledResources?.includes(resource) ?? true;
    const recommended = target[resource]?.toString();
    if (!isControlled || recommended === undefined || recommended.startsWith('-')) return [];
    if (weight === 0) return { resource, blockedBy: 'Weight', recommended };

    const unit = UNITS[resource];
    const size = sizeOf(container, resource);
    const request = unit.read(size.request);
    const delta = ((unit.read(recommended) - request) * BigInt(weight)) / 100n;
    if (delta === 0n) return [];
    const blockedBy = findBlocker(resource, request, delta, situation);
    if (blockedBy) return { resource, blockedBy, recommended };

    const keepLimit = policy?.controlledValues === 'RequestsOnly';
    return {
      resource,
      size: resize(size, delta, { unit, keepLimit, gap: situation.settings.limitGap[resource] }),
    };
  });
}

function policyFor(container: string, { hvpa }: Situation): VpaContainerPolicy | undefined {
  const policies = hvpa.spec.vpa.template?.spec?.resourcePolicy?.containerPolicies ?? [];
  const named = (name: string): VpaContainerPolicy | undefined =>
    policies.find(({ containerName }) => containerName === name);
  return named(container) ?? named('*');
}

function findBlocker(
  resource: ResourceName,
  request: bigint,
  delta: bigint,
  situation: Situation,
): BlockingReason | undefined {
  const isUp = delta > 0n;
  const policy = situation.settings.vpa[isUp ? 'up' : 'down'];
  const isUrgent = isUp && situation.override;
  const threshold = minChangeOf(policy.minChange[resource], request, UNITS[resource]);
  if (policy.mode === 'Off' || (isUp && !isScaleOutLimited(situation))) return 'UpdatePolicy';
  if (isTooSoon(policy, situation) && !isUrgent) return 'StabilizationWindow';
  if (awaitsWindow(policy, situation)) return 'MaintenanceWindow';
  if ((isUp ? delta : -delta) < threshold && !isUrgent) return 'MinChange';
  if (situation.isRepeat.vpa && !isUrgent) return 'StabilizationWindow';
  return undefined;
}

/** Pods grow only when the HPA cannot add more of them. */
function isScaleOutLimited(situation: Situation): boolean {
  const { hvpa, settings, hpaStatus, override } = situation;
  if (override || !hvpa.spec.hpa.deploy) return true;
  if (settings.hpa.up.mode === 'Off' || awaitsWindow(settings.hpa.up, situation)) return true;
  if (!hpaStatus) return false;
  const isAtMax = (hpaStatus.desiredReplicas ?? 0) >= settings.maxReplicas;
  return isAtMax && findCondition({ status: hpaStatus }, 'ScalingLimited')?.status === 'True';
}

function minChangeOf({ value, percentage }: Change, request: bigint, unit: Unit): bigint {
  const absolute = value && unit.read(value);
  const relative = percentage === undefined ? undefined : unit.divide(request * BigInt(percentage), 100n);
  if (absolute === undefined || relative === undefined) return absolute ?? relative ?? unit.defaultMinChange;
  return absolute < relative ? absolute : relative;
}
