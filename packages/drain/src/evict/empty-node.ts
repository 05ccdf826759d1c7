import { withDeadline } from '@keelson/core/toolkit';
import type { Drain } from './drain.ts';
import type { EvictionLoop } from './eviction-loop.ts';

type Wait = (signal: AbortSignal) => Promise<void>;

/** Runs the loop and then the waits, until a live list shows that no pod has arrived since the waits began. */
export async function emptyNode(drain: Drain, loop: EvictionLoop, waits: Wait[]): Promise<void> {
  const { tracker, liveNode } = drain;
  await loop.run();
  for (let isDone = waits.length === 0; !isDone;) {
    const podsSeen = tracker.all.size;
    const loopIsNeeded = (): boolean =>
      tracker.all.size > podsSeen || !(liveNode.isDeleted || liveNode.isCordoned);
    const hasWaited = await waitUnless(drain, waits, loopIsNeeded);
    drain.showWait(undefined);
    await loop.run();
    isDone = hasWaited && tracker.all.size === podsSeen;
  }
}

/** Resolves to false if a late pod interrupts the waits. Its volume would stay attached until it is evicted. */
function waitUnless(drain: Drain, waits: Wait[], loopIsNeeded: () => boolean): Promise<boolean> {
  return withDeadline({ signal: drain.signal }, (signal) => {
    const waitForAll = async (): Promise<boolean> => {
      for (const wait of waits) await wait(signal);
      return true;
    };
    return Promise.race([waitForAll(), drain.changes.until(loopIsNeeded, signal).then(() => false)]);
  });
}
