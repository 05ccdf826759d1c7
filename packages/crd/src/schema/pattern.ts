import { refuse } from './json-schema.ts';

// In RE2, \s is ASCII only, and a dot matches every line break but \n.
const SPACE = String.raw`\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NON_SPACE = String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;
const DOT = String.raw`[^\n\r\x{2028}\x{2029}]`;
const EVERYTHING = String.raw`\x00-\x{10ffff}`;
const MAX_REPEAT = 1000;

const ESCAPE = String.raw`\\(?:[upP]\{[^}]*\}|u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|[^])`;
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[(?:\\[^]|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>)|\{\d+(?:,\d*)?\}|\.`,
  'gu',
);
const CLASS_TOKEN = new RegExp(String.raw`${ESCAPE}|\[`, 'gu');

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
    if (/^\\[1-9k]/.test(token)) return lacks('a backreference');
    if (/^\\u[dD][89a-fA-F]/.test(token)) return lacks('a surrogate');
    if (/^\\u./.test(token)) return `\\x{${token.slice(2).replace(/[{}]/g, '')}}`;
    if (/^\\[pP]\{/.test(token)) {
      const property = token.replace(/\{(Script|sc)=/, '{');
      return property !== token || /\{[A-Z][a-z]?\}/.test(token) ? property : lacks(token);
    }
    return /^\\(x..|[0bBdDwWfnrtv]|[ -/:-@[-`{-~])$/.test(token) ? token : lacks(token);
  }

  function translateClass(token: string): string {
    if (token === '[]') return `[^${EVERYTHING}]`;
    if (token === '[^]') return `[${EVERYTHING}]`;
    const members = token
      .slice(1, -1)
      .replace(CLASS_TOKEN, (member) => (member === '[' ? '\\[' : translateEscape(member, true)));
    return `[${members}]`;
  }

  return pattern.replace(TOKEN, (token) => {
    if (token === '.') return DOT;
    if (token.startsWith('\\')) return translateEscape(token, false);
    if (token.startsWith('[')) return translateClass(token);
    if (token.startsWith('(')) return token.endsWith('>') ? '(?:' : lacks('a lookahead or lookbehind');
    const counts = token.match(/\d+/g) ?? [];
    return counts.some((count) => Number(count) > MAX_REPEAT) ? lacks(`a count above ${MAX_REPEAT}`) : token;
  });
}
