import { type KubeClient } from '@keelson/core';
import { HvpaReconciler } from '@keelson/hvpa';
import { Manager } from '@keelson/runtime';
import { expect, type TestContext } from 'vitest';

/** Runs a reconciler on one namespace until the test ends, and resolves once its caches have synced. */
export async function operate(
  { client, namespace }: { client: KubeClient; namespace: string },
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
  reconciler: HvpaReconciler = new HvpaReconciler({ client }),
): Promise<{ manager: Manager; reconciler: HvpaReconciler }> {
  const manager = new Manager({ client, namespace, gracePeriodMs: 1000 });
  await reconciler.setupWithManager(manager);
  const stop = new AbortController();
  const running = manager.run({ signal: stop.signal });
  onTestFinished(() => {
    stop.abort();
    return running;
  });
  await expect.poll(() => manager.isReady).toBe(true);
  return { manager, reconciler };
}
