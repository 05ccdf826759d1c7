const callbacksBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `callback` when `signal` aborts, and returns a function that unsubscribes.
 * All callbacks share one listener: Node warns past ten, and removes them in linear time.
 */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (!signal) return () => {};
  if (signal.aborted) {
    callback();
    return () => {};
  }
  const callbacks = callbacksBySignal.get(signal) ?? subscribe(signal);
  callbacks.add(callback);
  return () => void callbacks.delete(callback);
}

function subscribe(signal: AbortSignal): Set<() => void> {
  const callbacks = new Set<() => void>();
  callbacksBySignal.set(signal, callbacks);
  signal.addEventListener('abort', () => callbacks.forEach((callback) => callback()), { once: true });
  return callbacks;
}

/** An `AbortController` whose `onAbort` callbacks need no listener. Each request has one, and listeners are slow. */
export function createAborter(): { signal: AbortSignal; abort: (reason: unknown) => void } {
  const controller = new AbortController();
  const { signal } = controller;
  const callbacks = new Set<() => void>();
  callbacksBySignal.set(signal, callbacks);
  return {
    signal,
    abort(reason) {
      if (signal.aborted) return;
      controller.abort(reason);
      for (const callback of callbacks) callback();
    },
  };
}
