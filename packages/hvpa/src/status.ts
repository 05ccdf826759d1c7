import { isDeepStrictEqual } from 'node:util';
import { type Decide, guardedWrite, statusWrite, unlessNotFound } from '@keelson/core/toolkit';
import { type Hvpa, Hvpas, type HvpaSpec, type HvpaStatus } from './api/hvpa.ts';
import type { ScalingDecision } from './decision/decide-scaling.ts';
import type { Pass } from './pass.ts';

/** Writes what `edit` makes of the latest status, unless it changes nothing. Resolves to `hvpa` with the result. */
export async function editStatus(
  hvpa: Hvpa,
  edit: (status: HvpaStatus) => HvpaStatus,
  { client, signal }: Pass,
): Promise<Hvpa> {
  const known = hvpa.status ?? {};
  if (isDeepStrictEqual(edit(known), known)) return hvpa;
  const decide: Decide<Hvpa> = (current) => {
    const status = edit(current.status ?? {});
    if (isDeepStrictEqual(status, current.status ?? {})) return undefined;
    return statusWrite(client, Hvpas, current, (call) =>
      client.updateStatus(Hvpas, { ...current, status }, call),
    );
  };
  const stored = await unlessNotFound(guardedWrite(client, Hvpas, hvpa, decide, { signal }));
  return { ...hvpa, status: stored?.object.status };
}

/** What a completed pass reports, whether or not it scaled. */
export function withOutcome(
  status: HvpaStatus,
  { hpa, vpa }: HvpaSpec,
  { blockedScaling }: ScalingDecision,
  targetSelector: string | undefined,
): HvpaStatus {
  const { lastError: _, ...kept } = status;
  return {
    ...kept,
    ...(targetSelector && { targetSelector }),
    hpaScaleUpUpdatePolicy: { ...hpa.scaleUp?.updatePolicy },
    hpaScaleDownUpdatePolicy: { ...hpa.scaleDown?.updatePolicy },
    vpaScaleUpUpdatePolicy: { ...vpa.scaleUp?.updatePolicy },
    vpaScaleDownUpdatePolicy: { ...vpa.scaleDown?.updatePolicy },
    ...(blockedScaling.length > 0 && { lastBlockedScaling: blockedScaling }),
  };
}

/** Records a scaling, which starts the stabilization window and clears the override. */
export function withScaling(
  status: HvpaStatus,
  { vpaWeight, appliedScaling }: Pick<ScalingDecision, 'vpaWeight' | 'appliedScaling'>,
  now: Date,
): HvpaStatus {
  const { overrideScaleUpStabilization: _override, hpaWeight: _hpa, vpaWeight: _vpa, ...kept } = status;
  return {
    ...kept,
    ...(vpaWeight > 0 && { vpaWeight }),
    ...(vpaWeight < 100 && { hpaWeight: 100 - vpaWeight }),
    lastScaling: { ...status.lastScaling, ...appliedScaling, lastScaleTime: formatTime(now) },
  };
}

/** The step that found the spec invalid: our own checks, or the server's on a child. */
type Operation = 'Validate' | 'ReconcileChildren';

/** The same error keeps its time, or each status write would trigger another reconcile. */
export function withError(
  status: HvpaStatus,
  lastOperation: Operation,
  description: string,
  now: Date,
): HvpaStatus {
  if (status.lastError?.description === description) return status;
  return { ...status, lastError: { description, lastOperation, lastUpdateTime: formatTime(now) } };
}

export function withoutError(status: HvpaStatus, operation: Operation): HvpaStatus {
  const { lastError, ...others } = status;
  return lastError?.lastOperation === operation ? others : status;
}

export function formatTime(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}
