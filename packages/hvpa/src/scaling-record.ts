import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Quantity, toMillis } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import type { Hvpa } from './api/hvpa.ts';
import type { Target } from './api/target.ts';
import type { ScalingDecision, ScalingInput } from './decision/decide-scaling.ts';
import { formatTime } from './status.ts';

export const SCALING_ANNOTATION = 'hvpa.keelson.dev/last-scaling';

const MAX_REPLICAS = 2 ** 31 - 1;
const REPEAT_AFTER_MS = 60_000;

/** A scaling as the target's annotation stores it, with all that the Hvpa's status will say about it. */
export interface ScalingRecord extends Pick<ScalingDecision, 'vpaWeight' | 'appliedScaling'> {
  hvpaUid: string | undefined;
  time: string;
  /** The Hvpa's `lastScaleTime` before this scaling. */
  previousTime?: string | undefined;
  /** The last step of each axis. Records of earlier releases have none. */
  steps?: { [axis in Axis]?: Step | undefined } | undefined;
}

type Axis = 'hpa' | 'vpa';

interface Step {
  time: string;
  /** A digest of the recommendation that the step followed. */
  basis?: string;
}

export function createRecord(input: ScalingInput, decision: ScalingDecision, now: Date): ScalingRecord {
  const { hvpa, target } = input;
  const { vpaWeight, appliedScaling } = decision;
  const time = formatTime(now);
  const previousTime = hvpa.status?.lastScaling?.lastScaleTime;
  const last = recordOf(hvpa, target);
  const stepOf = (axis: Axis): Step | undefined =>
    decision[`${axis}Scaled`] ? { time, basis: basisOf(input, axis) } : lastStep(last, axis);
  const steps = { hpa: stepOf('hpa'), vpa: stepOf('vpa') };
  return { hvpaUid: hvpa.metadata?.uid, time, previousTime, vpaWeight, appliedScaling, steps };
}

/**
 * The axes that followed their present recommendation less than a minute ago. Each scaling triggers another
 * reconcile, so without this a weighted step would be repeated before any recommender had seen its effect.
 */
export function findRepeats(input: ScalingInput, nowMs: number): Record<Axis, boolean> {
  const record = recordOf(input.hvpa, input.target);
  const isRepeat = (axis: Axis): boolean => {
    const step = lastStep(record, axis);
    // The clock of the replica that took the step may be ahead of ours.
    const isRecent = Math.abs(nowMs - Date.parse(step?.time ?? '')) < REPEAT_AFTER_MS;
    return isRecent && (step?.basis === undefined || step.basis === basisOf(input, axis));
  };
  return { hpa: isRepeat('hpa'), vpa: isRepeat('vpa') };
}

function lastStep(record: ScalingRecord | undefined, axis: Axis): Step | undefined {
  return record?.steps?.[axis] ?? (record?.appliedScaling[`${axis}Status`] && { time: record.time });
}

/** Only what a decision reads: a VPA's bounds change far more often than its targets. */
function basisOf({ hpaStatus, vpaStatus }: ScalingInput, axis: Axis): string {
  if (axis === 'hpa') return String(hpaStatus?.desiredReplicas);
  const targets = (vpaStatus?.recommendation?.containerRecommendations ?? []).map(
    ({ containerName, target }) => `${containerName} ${target?.['cpu']} ${target?.['memory']}`,
  );
  return createHash('sha256').update(targets.sort().join()).digest('hex').slice(0, 16);
}

function recordOf(hvpa: Hvpa, target: Target): ScalingRecord | undefined {
  const record = parseRecord(target.metadata?.annotations?.[SCALING_ANNOTATION]);
  return record?.hvpaUid === hvpa.metadata?.uid ? record : undefined;
}

/**
 * The target's last scaling, if this Hvpa made it and its status does not show it yet. Times are only tested for
 * equality, so neither clock skew nor an old annotation restored by `kubectl rollout undo` can mislead it.
 */
export function findUnrecordedScaling(hvpa: Hvpa, target: Target): ScalingRecord | undefined {
  const record = recordOf(hvpa, target);
  const { lastScaling = {} } = hvpa.status ?? {};
  if (!record || record.previousTime !== lastScaling.lastScaleTime) return undefined;
  // Two scalings within one second have the same time.
  const recorded = { ...lastScaling, ...record.appliedScaling, lastScaleTime: record.time };
  return isDeepStrictEqual(recorded, lastScaling) ? undefined : record;
}

/** Anyone who can edit the target can edit the annotation. A status that the server rejects would block the Hvpa. */
function parseRecord(text: string | undefined): ScalingRecord | undefined {
  if (text === undefined) return undefined;
  try {
    const record = JSON.parse(text) as ScalingRecord;
    return isValid(record) ? record : undefined;
  } catch {
    return undefined;
  }
}

/** Returns false or throws if the record is malformed. */
function isValid({ time, vpaWeight, appliedScaling }: ScalingRecord): boolean {
  const { hpaStatus = {}, vpaStatus, ...unknownFields } = appliedScaling;
  const containers = vpaStatus === undefined ? [] : vpaStatus.recommendation?.containerRecommendations;
  return (
    formatTime(new Date(toMillis(time) ?? NaN)) === time &&
    isCount(vpaWeight, 100) &&
    Object.keys(unknownFields).length === 0 &&
    isRecord(hpaStatus) &&
    Object.values(hpaStatus).every((replicas) => isCount(replicas, MAX_REPLICAS)) &&
    containers !== undefined &&
    containers.every(
      ({ containerName, target }) =>
        typeof containerName === 'string' &&
        isRecord(target) &&
        Object.values(target).every((amount) => typeof amount === 'string' && Quantity.parse(amount)),
    )
  );
}

function isCount(value: unknown, max: number): boolean {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= max;
}
