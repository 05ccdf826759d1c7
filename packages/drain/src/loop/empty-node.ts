import { createScope } from '@keelson/core';
import type { Drain } from './drain.ts';
import type { EvictionLoop } from './eviction-loop.ts';
import type { Wait } from './extension.ts';

/** Runs the loop and then the waits, until a live list shows that no pod has landed since the waits began. */
export async function emptyNode(drain: Drain, loop: EvictionLoop, waits: Wait[]): Promise<void> {
  await loop.run();
  for (let isDone = waits.length === 0; !isDone;) {
    const podsSeen = drain.pods.size;
    const hasWaited = await waitUnless(
      drain,
      waits,
      () => drain.pods.size > podsSeen || !(drain.nodeDeleted || drain.node?.spec?.unschedulable),
    );
    await loop.run();
    isDone = hasWaited && drain.pods.size === podsSeen;
  }
}

/** Whether the waits ended first. They must give way: a late pod's volume stays attached until it is evicted. */
async function waitUnless(drain: Drain, waits: Wait[], loopIsNeeded: () => boolean): Promise<boolean> {
  const scope = createScope(drain);
  const waitAll = async (): Promise<boolean> => {
    for (const wait of waits) await wait(scope.signal);
    return true;
  };
  try {
    const hasWaited = await Promise.race([
      waitAll(),
      drain.changes.until(loopIsNeeded, scope.signal).then(() => false),
    ]);
    drain.showWait(undefined);
    return hasWaited;
  } finally {
    scope.close();
  }
}
