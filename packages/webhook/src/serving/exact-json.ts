import { stringifyJson } from '@keelson/core/toolkit';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/**
 * JSON that keeps the digits of 64-bit integers. Each one that a double cannot hold is parsed as a nearby double
 * of its own, and wherever that double has moved to, it is written with the original digits.
 */
export class ExactJson {
  readonly #digits = new Map<number, string>();
  readonly #standIns = new Map<string, number>();
  /** For each rounded value, the last stand-in that it was given. */
  readonly #lastTaken = new Map<number, number>();

  parse(text: string): unknown {
    if (!/[:,[]-?\d{16}/.test(text)) return JSON.parse(text);
    return JSON.parse(
      text.replace(STRING_OR_NUMBER, (token) =>
        /^-?\d{16,19}$/.test(token) && !Number.isSafeInteger(Number(token))
          ? String(this.#standInFor(token))
          : token,
      ),
    );
  }

  stringify(value: object): string {
    const text = stringifyJson(value);
    if (this.#digits.size === 0) return text;
    return text.replace(STRING_OR_NUMBER, (token) => this.#digits.get(Number(token)) ?? token);
  }

  #standInFor(digits: string): number {
    const known = this.#standIns.get(digits);
    if (known !== undefined) return known;
    const rounded = Number(digits);
    let standIn = this.#lastTaken.get(rounded) ?? rounded;
    while (this.#digits.has(standIn)) standIn *= 1 + Number.EPSILON;
    this.#lastTaken.set(rounded, standIn);
    this.#digits.set(standIn, digits);
    this.#standIns.set(digits, standIn);
    return standIn;
  }
}
