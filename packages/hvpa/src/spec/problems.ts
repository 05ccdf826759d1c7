import { messageOf, quote } from '@keelson/core/toolkit';

const MAX_SHOWN = 10;

/** Collects what is wrong with a spec, so that its author learns all of it at once. */
export class Problems {
  readonly list: string[] = [];

  add(path: string, problem: string): void {
    this.list.push(`${path}: ${problem}`);
  }

  /** The result of `parse`. If it throws, that is a problem of the field at `path`. */
  parse<T>(path: string, parse: () => T): T | undefined {
    try {
      return parse();
    } catch (error) {
      this.add(path, messageOf(error).replace(/\.$/, ''));
      return undefined;
    }
  }

  checkInteger(path: string, value: number | undefined, min: number, max: number = Infinity): void {
    if (value !== undefined && Number.isInteger(value) && value >= min && value <= max) return;
    const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
    this.add(path, `must be an integer ${range}, but is ${value === undefined ? 'not set' : quote(value)}`);
  }
}

/** One line of bounded length, however many problems there are. */
export function summarize(problems: readonly string[]): string {
  const more = problems.length - MAX_SHOWN;
  return problems.slice(0, MAX_SHOWN).join('; ') + (more > 0 ? `; and ${more} more` : '');
}
