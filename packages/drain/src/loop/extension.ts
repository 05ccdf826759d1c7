import type { TrackedPod } from './tracked-pod.ts';

/** Makes one pod leave. The signal aborts if it leaves by itself, its turn is over, or the drain ends. */
export type RemovePod = (tracked: TrackedPod, signal: AbortSignal) => Promise<void>;

export type Wait = (signal: AbortSignal) => Promise<void>;

/** An opt-in feature. It wraps the loop, which knows nothing of it. */
export interface Extension {
  /** Wraps the drain, once no pod is refused. */
  around?: (drainNode: () => Promise<void>) => Promise<void>;
  /** Wraps each pod's eviction. */
  remove?: (tracked: TrackedPod, signal: AbortSignal, next: RemovePod) => Promise<void>;
  /** Waits for something more once the node is empty. If a pod lands, the signal aborts and it is called again. */
  afterwards?: Wait;
}
