import { toMillis } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import type { V1Node } from '@kubernetes/client-node';

const MAX_ENTRIES = 1000;

/** Takes one taint or condition, or a list of them, and checks that each is an object. */
export function toEntries<T extends object>(name: string, given: T | readonly T[]): readonly T[] {
  const entries = (Array.isArray(given) ? given : [given]) as readonly T[];
  if (entries.length > MAX_ENTRIES) {
    throw new RangeError(`${name} has ${entries.length} entries. Pass at most ${MAX_ENTRIES} in one call.`);
  }
  for (const entry of entries) {
    if (!isRecord(entry))
      throw new TypeError(`${name} must contain only objects, but contains ${quote(entry)}.`);
  }
  return entries;
}

export function checkTime(name: string, time: unknown): void {
  if (time === undefined || time === null) return;
  if ((typeof time !== 'string' && !(time instanceof Date)) || toMillis(time) === undefined) {
    throw new TypeError(`${name} must be a Date or an RFC 3339 time, but is ${quote(time)}.`);
  }
}

/** The identity of the `oldNode` that a change is based on. */
export function identityOf(oldNode: V1Node, nodeName: string): { uid: string; resourceVersion: string } {
  const { name, uid, resourceVersion } = oldNode.metadata ?? {};
  if (name !== nodeName || !uid || !resourceVersion) {
    throw new TypeError(
      `oldNode must be node ${quote(nodeName)} as you read it from the cluster, with its uid and resourceVersion.`,
    );
  }
  return { uid, resourceVersion };
}

/** For a `newNode` that is a shallow copy: an edit of it also changed `oldNode`, so the two show no difference. */
export function shallowCopyError(name: string, part: 'taints' | 'conditions'): TypeError {
  return new TypeError(
    `oldNode and newNode of ${quote(name)} share their ${part}, so an edit changes both. Make newNode with structuredClone(oldNode).`,
  );
}
