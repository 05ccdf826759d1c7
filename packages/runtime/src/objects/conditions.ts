import { isDeepStrictEqual } from 'node:util';
import { findCondition, type KubeObject } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';

/** A standard status condition, as a custom resource holds it. */
export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  /** A machine-readable CamelCase word. */
  reason: string;
  /** A human-readable explanation. */
  message: string;
  /** The `metadata.generation` that the condition refers to. */
  observedGeneration?: number | undefined;
  lastTransitionTime: string;
}

/** An object whose status may hold conditions. */
export interface Conditioned extends KubeObject {
  status?: { conditions?: { type: string; status: string }[] | null | undefined } | undefined;
}

const REASON = /^[A-Za-z]([\w,:]*\w)?$/;
const MAX_MESSAGE_LENGTH = 32_768;

function checkIsObject(name: string, object: unknown): void {
  if (
    !isRecord(object) ||
    (Array.isArray(object['conditions']) && !('metadata' in object || 'status' in object))
  ) {
    throw new TypeError(`${name} looks for status.conditions. Pass the whole object, not its status.`);
  }
}

/**
 * Sets a condition in the object's status, in place, and returns whether that changed anything. `observedGeneration`
 * is the object's generation unless given, and `lastTransitionTime` moves only when `status` does.
 *
 * @example
 * setCondition(draft, { type: 'Ready', status: false, reason: 'PodsPending', message: '1 of 3 pods are ready' });
 */
export function setCondition(
  object: Conditioned,
  condition: Pick<Condition, 'type' | 'reason' | 'observedGeneration'> & {
    status: Condition['status'] | boolean;
    message?: string | undefined;
  },
): boolean {
  checkIsObject('setCondition', object);
  const { type, reason, message = '', observedGeneration = object.metadata?.generation } = condition;
  const status =
    typeof condition.status === 'boolean' ? (condition.status ? 'True' : 'False') : condition.status;
  if (!type) throw new TypeError('A condition needs a type, such as "Ready".');
  if (!['True', 'False', 'Unknown'].includes(status)) {
    throw new TypeError(
      `The status of condition ${type} must be "True", "False" or "Unknown", but is ${quote(status)}.`,
    );
  }
  if (typeof reason !== 'string' || !REASON.test(reason)) {
    throw new TypeError(
      `The reason of condition ${type} must look like "PodsPending", but is ${quote(reason)}.`,
    );
  }
  const previous: { type: string; status: string; lastTransitionTime?: unknown } | undefined = findCondition(
    object,
    type,
  );
  const next = {
    type,
    status,
    reason,
    message: message.slice(0, MAX_MESSAGE_LENGTH),
    ...(observedGeneration !== undefined && { observedGeneration }),
    lastTransitionTime:
      (previous?.status === status && previous.lastTransitionTime) ||
      `${new Date().toISOString().slice(0, 19)}Z`,
  };
  if (isDeepStrictEqual(previous, next)) return false;
  const conditions = ((object.status ??= {}).conditions ??= []);
  conditions[previous ? conditions.indexOf(previous) : conditions.length] = next;
  return true;
}

/** Removes a condition from the object's status, in place, and returns whether it was there. */
export function removeCondition(object: Conditioned, type: string): boolean {
  checkIsObject('removeCondition', object);
  const { status } = object;
  if (!status?.conditions || !findCondition(object, type)) return false;
  status.conditions = status.conditions.filter((condition) => condition.type !== type);
  return true;
}

/** True if the condition is `True` and does not refer to an earlier generation of the object. */
export function isConditionTrue(object: Conditioned, type: string): boolean {
  checkIsObject('isConditionTrue', object);
  const condition: { status: string; observedGeneration?: number } | undefined = findCondition(object, type);
  return (
    condition?.status === 'True' &&
    (condition.observedGeneration ?? Infinity) >= (object.metadata?.generation ?? 0)
  );
}
