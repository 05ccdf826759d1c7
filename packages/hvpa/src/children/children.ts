import {
  HorizontalPodAutoscalers,
  isInvalid,
  isNotFound,
  type KubeClient,
  type KubeObject,
} from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import type { Hvpa } from '../api/hvpa.ts';
import type { ScalingInput } from '../decision/decide-scaling.ts';
import type { Pass } from '../pass.ts';
import type { Reads } from '../reads/reads.ts';
import { editStatus, withError } from '../status.ts';
import type { ChildKind } from './child-kind.ts';
import { HPA_V2, HPA_V2BETA1 } from './hpa-kind.ts';
import { reconcileChild } from './reconcile-child.ts';
import { VPA } from './vpa-kind.ts';

export type HpaKind = ChildKind<KubeObject & { status?: NonNullable<ScalingInput['hpaStatus']> }>;

export function hpaKindFor(isV2Enabled: boolean): HpaKind {
  return isV2Enabled ? HPA_V2 : HPA_V2BETA1;
}

/** `autoscaling/v2` if the server serves it, and otherwise `v2beta1`. */
export async function chooseHpaKind(
  client: Pick<KubeClient, 'resourceFor'>,
  signal: AbortSignal | undefined,
): Promise<HpaKind> {
  try {
    await client.resourceFor(HorizontalPodAutoscalers, { signal });
    return HPA_V2;
  } catch (error) {
    if (isNotFound(error)) return HPA_V2BETA1;
    throw error;
  }
}

/** Reconciles the HPA and then the VPA, and resolves to their statuses: `null` for none, `{}` for one that is new. */
export async function reconcileChildren(
  hvpa: Hvpa,
  hpaKind: HpaKind,
  reads: Reads,
  pass: Pass,
): Promise<Pick<ScalingInput, 'hpaStatus' | 'vpaStatus'>> {
  const settle = async <T extends KubeObject>(kind: ChildKind<T>): Promise<T | undefined> => {
    const candidates = await reads.candidates(kind.resource, hvpa, kind.sectionOf(hvpa.spec).selector, pass);
    return reconcileChild(kind, hvpa, candidates, pass);
  };
  try {
    const hpa = await settle(hpaKind);
    const vpa = await settle(VPA);
    return { hpaStatus: hpa ? (hpa.status ?? {}) : null, vpaStatus: vpa ? (vpa.status ?? {}) : null };
  } catch (error) {
    // Only the server can fully validate a child, so report its error in the Hvpa's status.
    if (isInvalid(error)) {
      await editStatus(
        hvpa,
        (status) => withError(status, 'ReconcileChildren', messageOf(error), new Date()),
        pass,
      );
    }
    throw error;
  }
}
