import { isLabelKey, isLabelValue, type ObjectInput } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1Taint } from '@kubernetes/client-node';
import { checkTime, toEntries } from '../arguments.ts';
import { storedTime } from '../stored-time.ts';

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

/** Validates taints, and returns them as the server would store them. The last of any duplicates wins. */
export function readTaints(name: string, given: ObjectInput<V1Taint | V1Taint[]>): V1Taint[] {
  const taints = toEntries(name, given).map(readTaint);
  return [...new Map(taints.map((taint) => [`${taint.key}:${taint.effect}`, taint])).values()];
}

function readTaint(taint: ObjectInput<V1Taint>): V1Taint {
  const { key, effect, value } = taint;
  if (!isLabelKey(key)) {
    throw new TypeError(
      `${quote(key)} is not a valid taint key. Use a label key, such as "example.com/gpu".`,
    );
  }
  if (!EFFECTS.includes(effect)) {
    throw new TypeError(
      `The effect of taint "${key}" must be one of ${EFFECTS.join(', ')}, but is ${quote(effect)}.`,
    );
  }
  if (!isLabelValue(value ?? '')) {
    throw new TypeError(
      `${quote(value)} is not a valid value for taint "${key}". Use at most 63 letters, digits, "-", "_" and ".".`,
    );
  }
  checkTime(`timeAdded of taint "${key}"`, taint.timeAdded);
  const timeAdded = storedTime(taint.timeAdded);
  return { ...taint, ...(timeAdded && { timeAdded }) } as V1Taint;
}
