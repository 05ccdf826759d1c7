/** A `Date` that remembers the microseconds it was read with, and always prints six digits as the server demands. */
export class MicroTime extends Date {
  readonly #microseconds: string;

  constructor(text: string) {
    super(text);
    this.#microseconds = (/\.\d{3}(\d{1,3})/.exec(text)?.[1] ?? '').padEnd(3, '0');
  }

  override toISOString(): string {
    return `${super.toISOString().slice(0, -1)}${this.#microseconds}Z`;
  }
}

/** Milliseconds since 1970 of a time given as a `Date` or a string; `undefined` if it is absent or invalid. */
export function toMillis(time: Date | string | null | undefined): number | undefined {
  const millis = typeof time === 'string' ? Date.parse(time) : time?.getTime();
  return Number.isNaN(millis) ? undefined : millis;
}
