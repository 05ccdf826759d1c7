import { onAbort } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';

const TIME_TO_SETTLE_MS = 1000;
const settlingSignals = new WeakMap<AbortSignal, AbortSignal>();

/** Aborts a moment after `signal`, for a write that does harm if it is cut off halfway. */
export function settlingSignal(signal: AbortSignal): AbortSignal {
  return getOrCreate(settlingSignals, signal, () => {
    const settling = new AbortController();
    onAbort(signal, () => setTimeout(() => settling.abort(), TIME_TO_SETTLE_MS).unref());
    return settling.signal;
  });
}
