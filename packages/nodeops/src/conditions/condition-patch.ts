import { findCondition, toMillis, type ObjectInput } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1Node, V1NodeCondition } from '@kubernetes/client-node';
import { checkTime, toEntries } from '../arguments.ts';
import { storedTime } from '../stored-time.ts';
import { isTransition } from './condition-list.ts';

const STATUSES = ['True', 'False', 'Unknown'];

/** The entries of a strategic merge patch that bring the node's conditions to `wanted`. Empty if nothing differs. */
export function entriesToSet(node: V1Node, wanted: readonly V1NodeCondition[], now: Date): object[] {
  return changedConditions(node, wanted).map((condition) => {
    const { type, status, reason, message } = condition;
    const old = findCondition(node, type);
    const keptTime = old && !isTransition(old, condition) ? old.lastTransitionTime : undefined;
    return {
      type,
      status,
      // The server keeps a field that is left out. Only null clears it.
      reason: reason || null,
      message: message || null,
      lastHeartbeatTime: newTime('lastHeartbeatTime', old, condition) ?? now,
      lastTransitionTime: keptTime ?? newTime('lastTransitionTime', old, condition) ?? now,
    };
  });
}

export function entryToRemove(type: string): object {
  return { type, $patch: 'delete' };
}

/** The conditions that differ from the stored ones, or that have a new heartbeat. */
export function changedConditions(node: V1Node, wanted: readonly V1NodeCondition[]): V1NodeCondition[] {
  return wanted.filter((condition) => {
    const old = findCondition(node, condition.type);
    return (
      !old ||
      isTransition(old, condition) ||
      (old.message ?? '') !== (condition.message ?? '') ||
      newTime('lastHeartbeatTime', old, condition) !== undefined
    );
  });
}

/** A time that equals the stored one was copied from it, and counts as not given. */
function newTime(
  field: 'lastHeartbeatTime' | 'lastTransitionTime',
  old: V1NodeCondition | undefined,
  condition: V1NodeCondition,
): Date | undefined {
  const given = storedTime(condition[field]);
  return toMillis(given) === toMillis(old?.[field]) ? undefined : given;
}

/** Validates conditions, because the server does not. The last of any duplicates wins. */
export function readConditions(
  name: string,
  given: ObjectInput<V1NodeCondition | V1NodeCondition[]>,
): V1NodeCondition[] {
  const conditions = toEntries(name, given) as readonly V1NodeCondition[];
  for (const { type, status, lastHeartbeatTime, lastTransitionTime } of conditions) {
    checkType(type);
    if (!STATUSES.includes(status)) {
      throw new TypeError(
        `The status of condition ${quote(type)} must be "True", "False" or "Unknown", but is ${quote(status)}.`,
      );
    }
    checkTime(`lastHeartbeatTime of condition ${quote(type)}`, lastHeartbeatTime);
    checkTime(`lastTransitionTime of condition ${quote(type)}`, lastTransitionTime);
  }
  return [...new Map(conditions.map((condition) => [condition.type, condition])).values()];
}

export function checkType(type: string): void {
  if (typeof type !== 'string' || type === '') {
    throw new TypeError(
      `A condition's type must be a non-empty string such as "Ready", but is ${quote(type)}.`,
    );
  }
}
