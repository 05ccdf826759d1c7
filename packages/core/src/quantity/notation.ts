import { quote } from '../errors/text.ts';

/** `1Ki`, `1k` or `1e3`. */
type QuantityFormat = 'BinarySI' | 'DecimalSI' | 'DecimalExponent';

/** Billionths, the finest amount that Kubernetes keeps. */
export interface Amount {
  readonly nanos: bigint;
  readonly format: QuantityFormat;
}

export const NANOS_PER_UNIT = 1_000_000_000n;
const MAX_LENGTH = 256;
const MAX_EXPONENT = 1000;
const LARGEST_BINARY_NANOS = (2n ** 63n - 1n) * NANOS_PER_UNIT;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d+)|([numkMGTPE]?))$/;

export function readAmount(text: string): Amount {
  if (text.length > MAX_LENGTH) throw new RangeError(`A quantity may have at most ${MAX_LENGTH} characters.`);
  const match = text === '' ? null : SYNTAX.exec(text);
  if (!match) throw invalid(text);
  const [, sign, whole = '', fraction = '', binarySuffix, exponentText, decimalSuffix = ''] = match;
  const exponent = exponentText
    ? readExponent(exponentText, text)
    : DECIMAL_SUFFIXES.indexOf(decimalSuffix) * 3 - 9;
  const binaryPower = BINARY_SUFFIXES.indexOf(binarySuffix ?? '');
  // The server reads a suffix without digits as zero, except at these extremes.
  if (whole + fraction === '' && (binaryPower >= 5 || exponent < -9)) throw invalid(text);

  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binaryPower);
  const shift = exponent + 9 - fraction.length;
  let nanos = shift >= 0 ? digits * 10n ** BigInt(shift) : divideAwayFromZero(digits, 10n ** BigInt(-shift));
  if (binarySuffix && nanos > LARGEST_BINARY_NANOS) nanos = LARGEST_BINARY_NANOS;
  const isBinary = binarySuffix && (nanos === 0n || nanos >= NANOS_PER_UNIT);
  const format = isBinary ? 'BinarySI' : exponentText ? 'DecimalExponent' : 'DecimalSI';
  return { nanos: sign === '-' ? -nanos : nanos, format };
}

function readExponent(digits: string, text: string): number {
  const written = BigInt(digits);
  if (BigInt.asIntN(64, written) !== written) throw invalid(text);
  // The server keeps only the low 32 bits.
  const exponent = Number(BigInt.asIntN(32, written));
  if (Math.abs(exponent) > MAX_EXPONENT) {
    throw new RangeError(
      `The quantity ${quote(text)} has an exponent beyond ${MAX_EXPONENT}. Use a smaller exponent.`,
    );
  }
  return exponent;
}

export function writeAmount({ nanos, format }: Amount): string {
  if (nanos === 0n) return '0';
  const units = nanos / NANOS_PER_UNIT;
  if (format === 'BinarySI' && nanos % NANOS_PER_UNIT === 0n && (units >= 1024n || units <= -1024n)) {
    const [number, steps] = factorOut(units, 1024n, BINARY_SUFFIXES.length - 1);
    return `${number}${BINARY_SUFFIXES[steps]}`;
  }
  if (format === 'DecimalExponent') {
    const [number, steps] = factorOut(nanos, 1000n, Infinity);
    return steps === 3 ? `${number}` : `${number}e${steps * 3 - 9}`;
  }
  const [number, steps] = factorOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  return `${number}${DECIMAL_SUFFIXES[steps]}`;
}

function factorOut(number: bigint, base: bigint, mostSteps: number): [rest: bigint, steps: number] {
  let steps = 0;
  for (; steps < mostSteps && number % base === 0n; steps++) number /= base;
  return [number, steps];
}

export function divideAwayFromZero(number: bigint, divisor: bigint): bigint {
  return (number < 0n ? number - divisor + 1n : number + divisor - 1n) / divisor;
}

export function invalid(input: unknown): TypeError {
  return new TypeError(`${quote(input)} is not a valid quantity. Write it like "500m", "2" or "1.5Gi".`);
}
