import {
  cloneObject,
  formatKey,
  isTransient,
  keyOf,
  KubeError,
  type ObjectKey,
  type Resource,
} from '@keelson/core';
import type { Hvpa } from './api/hvpa.ts';
import { containersOf, type Target } from './api/target.ts';
import type { ScalingDecision } from './decision/decide-scaling.ts';
import { hasSize, sizeOf } from './decision/resize.ts';
import { RESOURCE_NAMES } from './decision/units.ts';
import type { Pass } from './pass.ts';
import { editStatus, withScaling } from './status.ts';

interface Scaling {
  hvpaUid: string | undefined;
  decision: ScalingDecision;
  time: Date;
  /** False until the server has confirmed the write to the target. */
  isConfirmed: boolean;
}

/**
 * Scaling takes two writes: one to the target, and one that starts the stabilisation window in the Hvpa's status.
 * A scaling is remembered from before the first until after the second, so that no fault makes it happen twice.
 */
export class Scaler {
  readonly #unrecorded = new Map<string, Scaling>();
  readonly #onScaled: () => void;

  constructor(onScaled: () => void) {
    this.#onScaled = onScaled;
  }

  /** Resolves to the Hvpa with its new status. The write fails if the target has changed since it was read. */
  async scale(
    hvpa: Hvpa,
    resource: Resource<Target>,
    target: Target,
    decision: ScalingDecision,
    pass: Pass,
  ): Promise<Hvpa> {
    const scaling = { hvpaUid: hvpa.metadata?.uid, decision, time: new Date(), isConfirmed: false };
    this.#unrecorded.set(formatKey(keyOf(hvpa)), scaling);
    try {
      await pass.client.update(resource, scaled(target, decision), { signal: pass.signal });
    } catch (error) {
      if (error instanceof KubeError && !isTransient(error)) this.forget(keyOf(hvpa));
      throw error;
    }
    scaling.isConfirmed = true;
    return this.record(hvpa, target, pass);
  }

  /** Completes a scaling that is not yet in the status. If its reply was lost, the target shows whether it happened. */
  async record(hvpa: Hvpa, target: Target, pass: Pass): Promise<Hvpa> {
    const scaling = this.#unrecorded.get(formatKey(keyOf(hvpa)));
    if (!scaling) return hvpa;
    const { hvpaUid, decision, time, isConfirmed } = scaling;
    let recorded = hvpa;
    if (hvpaUid === hvpa.metadata?.uid && (isConfirmed || shows(target, decision))) {
      recorded = await editStatus(hvpa, (status) => withScaling(status, decision, time), pass);
      pass.logger?.info({ vpaWeight: decision.vpaWeight, ...decision.appliedScaling }, 'Scaled the target');
      this.#onScaled();
    }
    this.forget(keyOf(hvpa));
    return recorded;
  }

  forget(key: ObjectKey): void {
    this.#unrecorded.delete(formatKey(key));
  }
}

function scaled(target: Target, { replicas, containers }: ScalingDecision): Target {
  const { spec = {}, ...copy } = cloneObject(target);
  if (replicas !== undefined) spec.replicas = replicas;
  if (spec.template?.spec) spec.template.spec.containers = containers;
  return { ...copy, spec };
}

function shows(target: Target, { hpaScaled, replicas, containers }: ScalingDecision): boolean {
  if (hpaScaled && target.spec?.replicas !== replicas) return false;
  return containersOf(target).every((actual, index) =>
    RESOURCE_NAMES.every((resource) =>
      hasSize(actual, resource, sizeOf(containers[index] ?? actual, resource)),
    ),
  );
}
