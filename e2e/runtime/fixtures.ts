import { ConfigMaps, type KubeClient, type Logger } from '@keelson/core';
import type { V1ConfigMap } from '@kubernetes/client-node';
import type { TestContext } from 'vitest';

/** Short, yet long enough for a renewal on a loaded machine. */
export const TIMINGS = { leaseDurationMs: 6000, renewDeadlineMs: 5000, retryPeriodMs: 250 };

/** Creates a ConfigMap with one value, or changes that value. */
export function putValue(
  client: KubeClient,
  namespace: string,
  name: string,
  value = '1',
): Promise<V1ConfigMap> {
  return client.patch(
    ConfigMaps,
    { namespace, name },
    { type: 'apply', body: { data: { value } } },
    { fieldManager: 'test' },
  );
}

/** Runs something until `stop` is called or the test ends. */
export function start(
  runnable: { run(options: { signal: AbortSignal }): Promise<void> },
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
): { done: Promise<void>; stop: () => Promise<void> } {
  const controller = new AbortController();
  const done = runnable.run({ signal: controller.signal });
  const ended = done.catch(() => {});
  onTestFinished(() => {
    controller.abort();
    return ended;
  });
  return {
    done,
    stop() {
      controller.abort();
      return done;
    },
  };
}

export function recordingLogger(): Logger & { lines: Record<string, unknown>[] } {
  const lines: Record<string, unknown>[] = [];
  const at = (level: string) => (fields: object, message: string) =>
    void lines.push({ level, message, ...fields });
  return { lines, debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
