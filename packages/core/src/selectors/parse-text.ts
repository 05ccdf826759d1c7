import { quote } from '../errors/text.ts';
import { invalidSelector, type Operator, Requirement } from './requirement.ts';

const MAX_LENGTH = 65_536;
// As on the server, a NUL right after a token is dropped, and anywhere else it ends the text.
// oxlint-disable-next-line no-control-regex
const TOKEN = /[ \t\r\n]*(==|!=|[=!(),<>]|[^=!(),<> \t\r\n\0]+)\0?/gy;
const COMPARISONS = new Set(['=', '==', '!=', '>', '<']);

/** Reads the `a=b,c in (d,e),!f` syntax. */
export function parseSelectorText(text: string): Requirement[] {
  if (text.length > MAX_LENGTH) throw invalidSelector(`it is longer than ${MAX_LENGTH} characters`);
  const tokens = new Tokens(text);
  if (tokens.next === undefined) return [];
  const requirements: Requirement[] = [];
  do requirements.push(readRequirement(tokens));
  while (tokens.accept(','));
  if (tokens.next !== undefined) throw tokens.unexpected('"," or the end');
  return requirements;
}

function readRequirement(tokens: Tokens): Requirement {
  const negated = tokens.accept('!');
  const key = tokens.word();
  if (!key) throw tokens.unexpected('a label key');
  const operator = tokens.next;
  if (negated || operator === undefined || operator === ',')
    return new Requirement(key, negated ? '!' : 'exists', []);
  if (operator === 'in' || operator === 'notin') {
    tokens.accept(operator);
    return new Requirement(key, operator, readSet(tokens));
  }
  if (!COMPARISONS.has(operator)) throw tokens.unexpected('an operator such as "=" or "in"');
  tokens.accept(operator);
  return new Requirement(key, operator as Operator, [tokens.word()]);
}

function readSet(tokens: Tokens): string[] {
  if (!tokens.accept('(')) throw tokens.unexpected('"("');
  const values = new Set<string>();
  do values.add(tokens.word());
  while (tokens.accept(','));
  if (!tokens.accept(')')) throw tokens.unexpected('"," or ")"');
  return [...values];
}

class Tokens {
  readonly #text: string;
  readonly #tokens: string[];
  #position = 0;

  constructor(text: string) {
    this.#text = text;
    this.#tokens = Array.from(text.matchAll(TOKEN), ([, token = '']) => token);
  }

  get next(): string | undefined {
    return this.#tokens[this.#position];
  }

  accept(token: string): boolean {
    if (this.next !== token) return false;
    this.#position++;
    return true;
  }

  /** The next token if it is a word, and otherwise the empty value. */
  word(): string {
    const token = this.next ?? '';
    return /^[^=!(),<>]/.test(token) && this.accept(token) ? token : '';
  }

  unexpected(wanted: string): TypeError {
    const found = this.next === undefined ? 'the end' : quote(this.next);
    return invalidSelector(`expected ${wanted} but found ${found} in ${quote(this.#text)}`);
  }
}
