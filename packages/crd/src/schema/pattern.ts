import { refuse } from './json-schema.ts';

// In RE2, \s is ASCII only, and a dot matches every line break but \n.
const SPACE = String.raw`\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NON_SPACE = String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;
const DOT = String.raw`[^\n\r\x{2028}\x{2029}]`;
const EVERYTHING = String.raw`\x00-\x{10ffff}`;
const MAX_REPEAT = 1000;

// Of the names of four letters, only these are a script's own. RE2 does not know short names such as Grek.
const SHORT_SCRIPT = /\{(?!Ahom|Cham|Kawi|Lisu|Miao|Modi|Newa|Thai|Toto)[A-Z][a-z]{3}\}/;

const ESCAPE = String.raw`\\(?:[upP]\{[^}]*\}|u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|0[0-7]{0,2}|[^])`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[(?:\\[^]|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>|[^:]*:)|\{\d+(?:,\d*)?\}|[^]`,
  'gu',
);
const CLASS_MEMBER = new RegExp(`(${ESCAPE}|[^])(?:-(${ESCAPE}|[^]))?`, 'gu');
const isSet = (member: string): boolean => /^\\[dDsSwWpP]/.test(member);

/** Rewrites a JavaScript regular expression for the API server's RE2, so that both match the same strings. */
export function toRe2(pattern: string, path: string): string {
  const lacks = (feature: string): never =>
    refuse(
      path,
      `its pattern uses ${feature}, which the API server's RE2 lacks. Simplify it, or add a CEL rule()`,
    );

  function translateEscape(token: string, inClass: boolean): string {
    if (token === '\\s' || token === '\\S') {
      if (inClass) return token === '\\s' ? SPACE : NON_SPACE;
      return token === '\\s' ? `[${SPACE}]` : `[^${SPACE}]`;
    }
    if (token === '\\b' && inClass) return '\\x08';
    if (token === '\\B' && inClass) return lacks(token);
    if (token.startsWith('\\0')) return `\\x{${parseInt(token.slice(1), 8).toString(16)}}`;
    if (/^\\[1-9k]/.test(token)) return lacks('a backreference');
    if (/^\\u[dD][89a-fA-F]/.test(token)) return lacks('a surrogate');
    if (/^\\u./.test(token)) return `\\x{${token.slice(2).replace(/[{}]/g, '')}}`;
    if (/^\\[pP]\{/.test(token)) {
      const property = token.replace(/\{(Script|sc)=/, '{');
      const isKnown = property === token ? /\{(?!Cn)[A-Z][a-z]?\}/.test(token) : !SHORT_SCRIPT.test(property);
      return isKnown ? property : lacks(token);
    }
    return /^\\(x..|[bBdDwWfnrtv]|[ -/:-@[-`{-~])$/.test(token) ? token : lacks(token);
  }

  function translateClass(token: string): string {
    if (token === '[]') return `[^${EVERYTHING}]`;
    if (token === '[^]') return `[${EVERYTHING}]`;
    const translate = (member: string): string =>
      member.startsWith('\\') ? translateEscape(member, true) : member.replace(/[-[]/, '\\$&');
    const start = token.startsWith('[^') ? '[^' : '[';
    const members = token.slice(start.length, -1).replace(CLASS_MEMBER, (_, first: string, last?: string) => {
      if (last === undefined) return translate(first);
      // Beside a set such as \s, JavaScript takes the hyphen for itself.
      return [translate(first), translate(last)].join(isSet(first) || isSet(last) ? '\\-' : '-');
    });
    return `${start}${members}]`;
  }

  // RE2 limits the product of nested counts. These are the largest in each open group, and that of the last item.
  const largest = [1];
  let last = 1;
  function translateCount(token: string): string {
    const counts = (token.match(/\d+/g) ?? []).map(Number);
    last *= Math.max(...counts);
    if (last > MAX_REPEAT) lacks(`a count above ${MAX_REPEAT} (nested counts multiply)`);
    largest.push(Math.max(largest.pop() ?? 1, last));
    return token.replace(/\d+/g, (count) => String(Number(count)));
  }

  return pattern.replace(TOKEN, (token) => {
    if (/^\{\d/.test(token)) return translateCount(token);
    last = token === ')' ? (largest.pop() ?? 1) : 1;
    if (token === ')') largest.push(Math.max(largest.pop() ?? 1, last));
    if (token === '.') return DOT;
    if (token.startsWith('\\')) return translateEscape(token, false);
    if (token.startsWith('[')) return translateClass(token);
    if (!token.startsWith('(')) return token;
    largest.push(1);
    if (token === '(' || token === '(?:') return token;
    if (token.endsWith(':')) return lacks('flags on a group');
    return token.endsWith('>') ? '(?:' : lacks('a lookahead or lookbehind');
  });
}
