import { quote } from '@keelson/core/toolkit';

/** Both bounds are seconds since midnight UTC, and belong to the window. */
export interface MaintenanceWindow {
  begin: number;
  end: number;
}

const DAY = 86_400;
const TIME_OF_DAY = /^([01]\d|2[0-3])([0-5]\d)([0-5]\d)([+-])([01]\d|2[0-4])([0-5]\d)$/;

/** Reads `HHMMSS+hhmm` as seconds since midnight UTC. */
export function parseTimeOfDay(text: string): number {
  const match = TIME_OF_DAY.exec(text);
  if (!match) throw new TypeError(`must be a time of day such as "220000+0100", but is ${quote(text)}`);
  const [, hours, minutes, seconds, sign, offsetHours, offsetMinutes] = match;
  const local = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  const offset = Number(offsetHours) * 3600 + Number(offsetMinutes) * 60;
  return withinDay(sign === '+' ? local - offset : local + offset);
}

/** Without a window, every time is outside. */
export function isInside(window: MaintenanceWindow | undefined, nowMs: number): boolean {
  if (!window) return false;
  return withinDay(Math.floor(nowMs / 1000) - window.begin) <= withinDay(window.end - window.begin);
}

/** The milliseconds until the window next opens or closes. */
export function untilWindowChanges(window: MaintenanceWindow | undefined, nowMs: number): number {
  if (!window) return Infinity;
  const next = isInside(window, nowMs) ? window.end + 1 : window.begin;
  return withinDay(next - nowMs / 1000) * 1000;
}

function withinDay(seconds: number): number {
  return ((seconds % DAY) + DAY) % DAY;
}
