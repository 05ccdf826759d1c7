import { notify } from './notify.ts';

/** The callbacks of one signal. They share one listener: Node warns past ten, and removes them in linear time. */
class Subscriptions extends Set<{ callback: () => void }> {
  needsListener = true;

  handleEvent(): void {
    for (const { callback } of this) notify(callback);
    this.clear();
  }
}

const subscriptionsBySignal = new WeakMap<AbortSignal, Subscriptions>();

/** Calls `callback` when `signal` aborts, and returns a function that unsubscribes. What it throws is ignored. */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (!signal) return () => {};
  if (signal.aborted) {
    notify(callback);
    return () => {};
  }
  const all = subscriptionsBySignal.get(signal) ?? track(signal);
  if (all.size === 0 && all.needsListener) signal.addEventListener('abort', all, { once: true });
  const subscription = { callback };
  all.add(subscription);
  return () => {
    // Node keeps a signal from `AbortSignal.any` or `AbortSignal.timeout` alive while it has a listener.
    if (all.delete(subscription) && all.size === 0 && all.needsListener)
      signal.removeEventListener('abort', all);
  };
}

function track(signal: AbortSignal): Subscriptions {
  const subscriptions = new Subscriptions();
  subscriptionsBySignal.set(signal, subscriptions);
  return subscriptions;
}

/** An `AbortController` whose `onAbort` callbacks need no listener. Each request has one, and listeners are slow. */
export function createAborter(): { signal: AbortSignal; abort: (reason: unknown) => void } {
  const controller = new AbortController();
  const { signal } = controller;
  const subscriptions = track(signal);
  subscriptions.needsListener = false;
  return {
    signal,
    abort(reason) {
      if (signal.aborted) return;
      controller.abort(reason);
      subscriptions.handleEvent();
    },
  };
}
