import { Quantity } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';

/**
 * Deep equality of two specs in which an absent, null or empty value are all the same. `isQuantity` is given
 * a field's name and its parent's, and says whether to compare it as an amount.
 */
export function hasSameMeaning(
  a: unknown,
  b: unknown,
  isQuantity: (field: string, parent: string) => boolean,
): boolean {
  const compare = (x: unknown, y: unknown, field: string, parent: string): boolean => {
    if (x === y || (isEmpty(x) && isEmpty(y))) return true;
    if (Array.isArray(x) && Array.isArray(y)) {
      return x.length === y.length && x.every((item, index) => compare(item, y[index], field, parent));
    }
    if (isRecord(x) && isRecord(y)) {
      return Object.keys({ ...x, ...y }).every((key) => compare(x[key], y[key], key, field));
    }
    return isQuantity(field, parent) && isAmount(x) && isAmount(y) && Quantity.parse(x).cmp(y) === 0;
  };
  return compare(a, b, '', '');
}

function isEmpty(value: unknown): boolean {
  return value == null || (typeof value === 'object' && Object.keys(value).length === 0);
}

function isAmount(value: unknown): value is string | number {
  return typeof value === 'string' || typeof value === 'number';
}
