import { isDeepStrictEqual } from 'node:util';
import { Quantity, toMillis } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import type { Hvpa } from './api/hvpa.ts';
import type { Target } from './api/target.ts';
import type { ScalingDecision } from './decision/decide-scaling.ts';
import { formatTime } from './status.ts';

export const SCALING_ANNOTATION = 'hvpa.keelson.dev/last-scaling';

const MAX_REPLICAS = 2 ** 31 - 1;

/** A scaling as the target's annotation stores it: everything that the Hvpa's status will say about it. */
export interface ScalingRecord extends Pick<ScalingDecision, 'vpaWeight' | 'appliedScaling'> {
  hvpaUid: string | undefined;
  time: string;
  /** The Hvpa's `lastScaleTime` before this scaling. */
  previousTime?: string | undefined;
}

export function createRecord(
  hvpa: Hvpa,
  { vpaWeight, appliedScaling }: ScalingDecision,
  now: Date,
): ScalingRecord {
  const previousTime = hvpa.status?.lastScaling?.lastScaleTime;
  return { hvpaUid: hvpa.metadata?.uid, time: formatTime(now), previousTime, vpaWeight, appliedScaling };
}

/**
 * The target's last scaling, if this Hvpa made it and its status does not show it yet. Times are only tested for
 * equality, so neither clock skew nor an old annotation restored by `kubectl rollout undo` can mislead it.
 */
export function findUnrecordedScaling(hvpa: Hvpa, target: Target): ScalingRecord | undefined {
  const record = parseRecord(target.metadata?.annotations?.[SCALING_ANNOTATION]);
  const { lastScaling = {} } = hvpa.status ?? {};
  if (!record || record.hvpaUid !== hvpa.metadata?.uid) return undefined;
  if (record.previousTime !== lastScaling.lastScaleTime) return undefined;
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
