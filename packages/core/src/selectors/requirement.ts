import { quote } from '../errors/text.ts';
import { isLabelKey, isLabelValue } from './label-syntax.ts';

export type Labels = Readonly<Record<string, string | undefined>>;
export type Operator = '=' | '==' | '!=' | 'in' | 'notin' | 'exists' | '!' | '>' | '<';

/** One clause of a selector. */
export class Requirement {
  readonly key: string;
  readonly #operator: Operator;
  readonly #values: readonly string[];
  readonly #valueSet: ReadonlySet<string>;

  constructor(key: string, operator: Operator, values: readonly string[]) {
    if (!isLabelKey(key)) {
      throw invalidSelector(
        `${quote(key)} is not a valid label key; use a name such as "app" or "example.com/tier"`,
      );
    }
    for (const value of values) {
      if (!isLabelValue(value)) {
        throw invalidSelector(
          `${quote(value)} is not a valid value for ${key}; use a string of up to 63 letters, digits, "-", "_" and "."`,
        );
      }
    }
    if ((operator === '>' || operator === '<') && parseInt64(values[0]) === undefined) {
      throw invalidSelector(`${key}${operator} needs an integer`);
    }
    this.key = key;
    this.#operator = operator;
    this.#values = values.toSorted();
    this.#valueSet = new Set(values);
  }

  matches(labels: Labels): boolean {
    const value = Object.hasOwn(labels, this.key) ? labels[this.key] : undefined;
    switch (this.#operator) {
      case 'exists':
        return value !== undefined;
      case '!':
        return value === undefined;
      case '!=':
      case 'notin':
        return value === undefined || !this.#valueSet.has(value);
      case '>':
      case '<': {
        const [actual, bound] = [parseInt64(value), parseInt64(this.#values[0])];
        if (actual === undefined || bound === undefined) return false;
        return this.#operator === '>' ? actual > bound : actual < bound;
      }
      default:
        return value !== undefined && this.#valueSet.has(value);
    }
  }

  toString(): string {
    const operator = this.#operator;
    if (operator === 'exists') return this.key;
    if (operator === '!') return `!${this.key}`;
    const values = this.#values.join(',');
    return operator === 'in' || operator === 'notin'
      ? `${this.key} ${operator} (${values})`
      : this.key + operator + values;
  }
}

export function invalidSelector(problem: string): TypeError {
  return new TypeError(`Invalid label selector: ${problem}.`);
}

function parseInt64(text: string | undefined): bigint | undefined {
  if (text === undefined || !/^[+-]?\d{1,63}$/.test(text)) return undefined;
  const number = BigInt(text);
  return BigInt.asIntN(64, number) === number ? number : undefined;
}
