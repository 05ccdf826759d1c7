import { cloneObject, type Resource } from '@keelson/core';
import type { Hvpa } from './api/hvpa.ts';
import type { Target } from './api/target.ts';
import type { ScalingDecision, ScalingInput } from './decision/decide-scaling.ts';
import type { Pass } from './pass.ts';
import { createRecord, SCALING_ANNOTATION, type ScalingRecord } from './scaling-record.ts';
import { editStatus, withScaling } from './status.ts';

/**
 * Scaling takes two writes: one to the target, and one that starts the stabilization window in the Hvpa's status.
 * The first also stores a record in an annotation, so that the second can still be made after a crash.
 */
export class Scaler {
  readonly #onScaled: () => void;

  constructor(onScaled: () => void) {
    this.#onScaled = onScaled;
  }

  /** Resolves to the Hvpa with its new status. The write fails if the target has changed since it was read. */
  async scale(
    input: ScalingInput,
    resource: Resource<Target>,
    decision: ScalingDecision,
    pass: Pass,
  ): Promise<Hvpa> {
    const { hvpa, target } = input;
    const record = createRecord(input, decision, new Date());
    await pass.client.update(resource, scaled(target, decision, record), { signal: pass.signal });
    return this.record(hvpa, record, pass);
  }

  /** Makes the second write. */
  async record(hvpa: Hvpa, record: ScalingRecord, pass: Pass): Promise<Hvpa> {
    const recorded = await editStatus(
      hvpa,
      (status) => withScaling(status, record, new Date(record.time)),
      pass,
    );
    pass.logger?.info({ vpaWeight: record.vpaWeight, ...record.appliedScaling }, 'Scaled the target');
    this.#onScaled();
    return recorded;
  }
}

function scaled(target: Target, { replicas, containers }: ScalingDecision, record: ScalingRecord): Target {
  const { metadata, spec = {}, ...copy } = cloneObject(target);
  if (replicas !== undefined) spec.replicas = replicas;
  if (spec.template?.spec) spec.template.spec.containers = containers;
  const annotations = { ...metadata?.annotations, [SCALING_ANNOTATION]: JSON.stringify(record) };
  return { ...copy, metadata: { ...metadata, annotations }, spec };
}
