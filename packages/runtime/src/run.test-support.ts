import { type KubeClient, KubeError, type Logger, sleep } from '@keelson/core';
import type { V1ConfigMap } from '@kubernetes/client-node';

/** Runs something until `stop` is called or the test ends. */
export function start(
  runnable: { run(options: { signal: AbortSignal }): Promise<void> },
  { onTestFinished }: { onTestFinished: (cleanUp: () => Promise<void>) => void },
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

export function buildObject(index: number): V1ConfigMap {
  const metadata = { namespace: 'default', name: `c${index}`, uid: `u${index}`, resourceVersion: '1' };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { value: '1' } };
}

export function buildObjects(count: number): V1ConfigMap[] {
  return Array.from({ length: count }, (_, index) => buildObject(index));
}

/** Lists what `items` returns, and has watches that stay silent until `expire` is called. */
export function listingClient(items: () => object[]): KubeClient & { expire(): void } {
  let expire: (error: Error) => void;
  return {
    expire: () => expire(new KubeError({ code: 410 })),
    list: async () => ({ items: items(), resourceVersion: '1' }),
    async *watch(_: unknown, { signal }: { signal: AbortSignal }) {
      await Promise.race([sleep(Infinity, { signal }), new Promise((_, reject) => (expire = reject))]);
      yield* [];
    },
    observe: () => () => {},
  } as unknown as KubeClient & { expire(): void };
}
