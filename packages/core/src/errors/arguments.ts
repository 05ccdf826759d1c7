import { quote } from './text.ts';

/** Throws a `RangeError` naming the argument, unless it is absent or a number from 0 to `Infinity`. */
export function checkDuration(name: string, value: number | undefined): void {
  if (value !== undefined && !(typeof value === 'number' && value >= 0)) {
    throw new RangeError(`${name} must be a non-negative number, but is ${quote(value)}.`);
  }
}

/** Throws a `RangeError` naming the argument, unless it is absent, an integer from `min` up, or `Infinity`. */
export function checkCount(name: string, value: number | undefined, min = 1): void {
  if (value !== undefined && value !== Infinity && !(Number.isInteger(value) && value >= min)) {
    throw new RangeError(`${name} must be an integer of at least ${min}, but is ${quote(value)}.`);
  }
}

/** Throws a `TypeError` naming the argument, unless it is absent or one of the choices. */
export function checkChoice(name: string, value: unknown, choices: readonly unknown[]): void {
  if (value !== undefined && !choices.includes(value)) {
    throw new TypeError(`${name} must be one of ${choices.join(', ')}, but is ${quote(value)}.`);
  }
}
