import { toMillis } from '@keelson/core';

/** A time as the server would store it: in whole seconds. A finer one would never equal what comes back. */
export function storedTime(time: Date | string | null | undefined): Date | undefined {
  const millis = toMillis(time);
  return millis === undefined ? undefined : new Date(Math.floor(millis / 1000) * 1000);
}
