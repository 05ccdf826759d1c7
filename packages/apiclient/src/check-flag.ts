import { quote } from '@keelson/core/toolkit';

/** For an option that may lose data, where the text `'false'` must not count as true. */
export function checkFlag(name: string, value: unknown): void {
  if (value !== undefined && typeof value !== 'boolean') {
    throw new TypeError(`${name} must be true or false, but is ${quote(value)}.`);
  }
}
