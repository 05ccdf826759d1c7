import type { V1Container } from '@kubernetes/client-node';
import { DaemonSets, formatKey, keyOf, toMillis } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { BlockedScaling, Hvpa, ScalingStatus } from '../api/hvpa.ts';
import { containersOf, type Target } from '../api/target.ts';
import type { VpaStatus } from '../api/vpa.ts';
import { findRepeats } from '../scaling-record.ts';
import { isInside } from '../spec/maintenance-window.ts';
import { Problems, summarize } from '../spec/problems.ts';
import { readSettings, type Settings } from '../spec/settings.ts';
import { decideHorizontally } from './horizontal.ts';
import { recordBlocked, recordReplicas, recordRequests } from './records.ts';
import { withSize } from './resize.ts';
import type { HpaStatus, Situation } from './situation.ts';
import { decideVertically, type VerticalStep } from './vertical.ts';
import { chooseVpaWeight } from './weight.ts';

/** The inputs of a scaling decision. */
export interface ScalingInput {
  hvpa: Hvpa;
  target: Target;
  /** Absent or `null` if there is no HPA, and `{}` if it has not reported yet. */
  hpaStatus?: HpaStatus | null | undefined;
  /** Likewise for the VPA. */
  vpaStatus?: VpaStatus | null | undefined;
  now: Date | string;
}

/** What the target should look like, and which steps were blocked. */
export interface ScalingDecision {
  /** `undefined` for a DaemonSet. */
  replicas: number | undefined;
  /** All of the target's containers, in order. Those that do not change are the target's own objects. */
  containers: V1Container[];
  /** The vertical share, from 0 to 100. */
  vpaWeight: number;
  /** The replica count changes. */
  hpaScaled: boolean;
  /** A request or a limit changes in value. */
  vpaScaled: boolean;
  /** The record for `status.lastScaling`, of just the axes that change. */
  appliedScaling: Omit<ScalingStatus, 'lastScaleTime'>;
  blockedScaling: BlockedScaling[];
}

/**
 * Applies the Hvpa's policies to the recommendations of the HPA and the VPA. It reads no clock and changes none of its
 * arguments. Throws a `TypeError` that names the field if a policy, bound or window is invalid.
 *
 * @example
 * const decision = decideScaling({ hvpa, target: deployment, vpaStatus: vpa.status, now: new Date() });
 * if (decision.vpaScaled) console.log(decision.containers.map(({ resources }) => resources));
 */
export function decideScaling(input: ScalingInput): ScalingDecision {
  const situation = assess(input);
  const hasReplicas = !isDaemonSet(input.hvpa);
  const before = containersOf(input.target);

  const horizontal = hasReplicas ? decideHorizontally(situation) : undefined;
  const vertical = decideVertically(before, input.vpaStatus ?? undefined, situation);

  const taken = horizontal?.blockedBy ? undefined : horizontal;
  const containers = before.map((container) =>
    (vertical.get(container.name) ?? []).reduce(takeStep, container),
  );
  const vpaScaled = containers.some((container, index) => container !== before[index]);
  return {
    replicas: hasReplicas ? (taken?.to ?? situation.currentReplicas) : undefined,
    containers,
    vpaWeight: situation.vpaWeight,
    hpaScaled: taken !== undefined,
    vpaScaled,
    appliedScaling: {
      ...(taken && { hpaStatus: recordReplicas(taken) }),
      ...(vpaScaled && { vpaStatus: recordRequests(vertical) }),
    },
    blockedScaling: recordBlocked(horizontal, vertical),
  };
}

function assess(input: ScalingInput): Situation {
  const { hvpa, target, hpaStatus, now } = input;
  const nowMs = toMillis(now);
  if (nowMs === undefined)
    throw new TypeError(`now must be a Date or an RFC 3339 time, but is ${quote(now)}.`);
  const settings = settingsOf(hvpa);
  const currentReplicas = isDaemonSet(hvpa) ? settings.minReplicas : (target.spec?.replicas ?? 1);
  // An HPA reports 0 until it has computed a replica count.
  const desiredReplicas = hpaStatus?.desiredReplicas || currentReplicas;
  return {
    hvpa,
    settings,
    hpaStatus: hpaStatus ?? undefined,
    currentReplicas,
    desiredReplicas,
    vpaWeight: chooseVpaWeight(settings.intervals, currentReplicas, desiredReplicas),
    override: hvpa.status?.overrideScaleUpStabilization ?? false,
    inMaintenanceWindow: isInside(settings.window, nowMs),
    sinceLastScalingMs: nowMs - (toMillis(hvpa.status?.lastScaling?.lastScaleTime) ?? -Infinity),
    isRepeat: findRepeats(input, nowMs),
  };
}

function settingsOf(hvpa: Hvpa): Settings {
  const problems = new Problems();
  const settings = readSettings(hvpa.spec ?? {}, problems);
  if (problems.list.length === 0) return settings;
  throw new TypeError(`Hvpa ${quote(formatKey(keyOf(hvpa)))} is invalid: ${summarize(problems.list)}.`);
}

function isDaemonSet(hvpa: Hvpa): boolean {
  return hvpa.spec.targetRef.kind === DaemonSets.kind;
}

function takeStep(container: V1Container, step: VerticalStep): V1Container {
  return step.blockedBy ? container : withSize(container, step.resource, step.size);
}
