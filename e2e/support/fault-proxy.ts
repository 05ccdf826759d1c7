import { type Access, type FaultProxy, startFaultProxy } from '@keelson/testenv';
import type { TestContext } from 'vitest';

/** A fault proxy that stops when the test ends. It takes the test's context, so concurrent tests can use it. */
export async function proxyFor(
  target: Access,
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
): Promise<FaultProxy> {
  const proxy = await startFaultProxy(target);
  onTestFinished(() => proxy.stop());
  return proxy;
}
