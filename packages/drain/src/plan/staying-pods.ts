import { getControllerOf } from '@keelson/core';
import { isFinished, isTerminating } from '../facts/pods.ts';
import { mirrorPodFilter } from '../filters/built-in.ts';
import type { Draft, Entry } from './entry.ts';

export interface Stayer {
  entry: Entry;
  draft: Draft;
}

/** Marks the skipped pods that would go down with their node. DaemonSet and static pods are meant to. */
export function markStayers(drafts: readonly Draft[]): Stayer[] {
  const stayers = drafts.flatMap((draft) => draft.entries.filter(stays).map((entry) => ({ entry, draft })));
  for (const { entry } of stayers) entry.planned.stays = true;
  return stayers;
}

function stays({ pod, planned }: Entry): boolean {
  const belongsToNode =
    getControllerOf(pod)?.kind === 'DaemonSet' || mirrorPodFilter(pod).drainBehavior === 'Skip';
  return planned.action === 'skip' && !belongsToNode && !isFinished(pod) && !isTerminating(pod);
}
