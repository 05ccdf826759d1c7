import { Quantity, type QuantityInput } from '@keelson/core';
import type { ResourceName } from '../spec/settings.ts';

/** Integer arithmetic for one resource: CPU counts in millicores, and memory in bytes. */
export interface Unit {
  /** Finer fractions round up. An absent quantity is 0. */
  read(quantity: QuantityInput | undefined): bigint;
  write(amount: bigint): string;
  /** The smallest step worth a restart, if the Hvpa names none. */
  defaultMinChange: bigint;
  /** Rounds a quotient to a thousandth of a core (down) or to a whole byte (up). */
  divide(dividend: bigint, divisor: bigint): bigint;
  /** Rounds up to an amount that may be written to a container. */
  round(amount: bigint): bigint;
}

export const UNITS: Record<ResourceName, Unit> = {
  cpu: {
    read: (quantity) => Quantity.parse(quantity ?? 0).milliValue(),
    write: (amount) => Quantity.parse(`${amount}m`).toString(),
    defaultMinChange: 200n,
    divide: (dividend, divisor) => dividend / divisor,
    round: (amount) => amount,
  },
  memory: {
    read: (quantity) => Quantity.parse(quantity ?? 0).value(),
    write: (amount) => Quantity.parse(amount).toString(),
    defaultMinChange: 200_000_000n,
    // What is finer than a thousandth of a byte is dropped first, as in a Go quantity.
    divide: (dividend, divisor) => thousandsIn((dividend * 1000n) / divisor),
    round: (amount) => thousandsIn(amount) * 1000n,
  },
};

export const RESOURCE_NAMES: readonly ResourceName[] = ['memory', 'cpu'];

function thousandsIn(amount: bigint): bigint {
  return (amount + 999n) / 1000n;
}

/** Compares by value. An absent quantity is 0. */
export function isSameAmount(a: QuantityInput | undefined, b: QuantityInput | undefined): boolean {
  return a === b || Quantity.parse(a ?? 0).cmp(b ?? 0) === 0;
}
