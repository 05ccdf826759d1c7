import { findCondition, type KubeObject } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import type { Check } from './wait-for.ts';

/** An object that reports conditions. */
export interface ObjectWithConditions extends KubeObject {
  status?:
    | {
        observedGeneration?: number | undefined;
        conditions?:
          | readonly { type: string; status: string; observedGeneration?: number | undefined }[]
          | null
          | undefined;
      }
    | undefined;
}

/** Passes while no object has the name. */
export function isDeleted(object: KubeObject | undefined): boolean {
  return object === undefined;
}

/** Passes once the object with this UID is gone, even if another has taken its name. */
export function isDeletedOrReplaced(uid: string): Check<KubeObject> {
  checkText('uid', uid);
  return (object) => object?.metadata?.uid !== uid;
}

/**
 * Passes when the condition has this status at the current generation, going by the condition's `observedGeneration`
 * or else the status's. If the object reports neither, the status alone decides.
 */
export function hasCondition(
  type: string,
  status: 'True' | 'False' | 'Unknown' = 'True',
): Check<ObjectWithConditions> {
  checkText('type', type);
  checkText('status', status);
  return (object) => {
    const condition = object && findCondition(object, type);
    if (!object || condition?.status !== status) return false;
    const observed = condition.observedGeneration ?? object.status?.observedGeneration ?? Infinity;
    return observed >= (object.metadata?.generation ?? 0);
  };
}

/** Passes when the server serves the CRD's kind. */
export function isCrdEstablished(crd: V1CustomResourceDefinition | undefined): boolean {
  return hasCondition('Established')(crd);
}

function checkText(name: string, value: unknown): void {
  if (typeof value !== 'string' || value === '') {
    throw new TypeError(
      `${name} must be a string, but is ${quote(value)}. Call this function to get a check.`,
    );
  }
}
