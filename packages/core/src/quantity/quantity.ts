import {
  type Amount,
  divideAwayFromZero,
  invalid,
  NANOS_PER_UNIT,
  readAmount,
  writeAmount,
} from './notation.ts';

/** Text such as `500m`, a number as YAML gives it, or a quantity from any copy of this package. */
export type QuantityInput = string | number | bigint | Pick<Quantity, 'toString' | 'milliValue'>;

/** An exact, immutable amount of CPU, memory or any other resource. */
export class Quantity {
  readonly #amount: Amount;

  private constructor(amount: Amount) {
    this.#amount = amount;
  }

  /** Throws a `TypeError` for what is not a valid quantity, and a `RangeError` past 256 characters or an exponent of 1,000. */
  static parse(input: QuantityInput): Quantity {
    if (input instanceof Quantity) return input;
    if (typeof input === 'object' && typeof input?.milliValue !== 'function') throw invalid(input);
    return new Quantity(readAmount(String(input)));
  }

  /** Whole units, rounded away from zero. */
  value(): bigint {
    return divideAwayFromZero(this.#amount.nanos, NANOS_PER_UNIT);
  }

  /** Thousandths, rounded away from zero. */
  milliValue(): bigint {
    return divideAwayFromZero(this.#amount.nanos, NANOS_PER_UNIT / 1000n);
  }

  /** The sum, in the notation of this quantity, or of the other if this one is zero. */
  add(other: QuantityInput): Quantity {
    return this.#plus(other, 1n);
  }

  sub(other: QuantityInput): Quantity {
    return this.#plus(other, -1n);
  }

  /** Compares by value, so `1Gi` equals `1024Mi`. */
  cmp(other: QuantityInput): -1 | 0 | 1 {
    const difference = this.#amount.nanos - Quantity.parse(other).#amount.nanos;
    return difference === 0n ? 0 : difference < 0n ? -1 : 1;
  }

  /** The canonical text: `0.5` prints as `500m`. */
  toString(): string {
    return writeAmount(this.#amount);
  }

  toJSON(): string {
    return this.toString();
  }

  #plus(other: QuantityInput, sign: bigint): Quantity {
    const [a, b] = [this.#amount, Quantity.parse(other).#amount];
    return new Quantity({ nanos: a.nanos + sign * b.nanos, format: a.nanos === 0n ? b.format : a.format });
  }
}
