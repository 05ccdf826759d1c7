const CONTROL_CHARACTERS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const MAX_QUOTE_LENGTH = 80;
// An object that was passed unparsed may be a Secret.
const SERIALIZED_OBJECT = /^[\s[]*\{\s*(\\?"|'|\w+:)|^\s*(apiVersion|kind|metadata|data|stringData):\s/m;

/** Escapes line breaks and control characters, so that text from a cluster cannot steer a terminal or forge a log line. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Shows a bad argument in an error message: short, on one line, and never an object's contents. */
export function quote(value: unknown): string {
  if (typeof value === 'string') {
    if (SERIALIZED_OBJECT.test(value.slice(0, 1024))) return 'unparsed JSON or YAML';
    return `"${printable(value.length > MAX_QUOTE_LENGTH ? `${value.slice(0, MAX_QUOTE_LENGTH)}...` : value)}"`;
  }
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'an array' : 'an object';
  return String(value);
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Such as `a, b, c and 4 more`. */
export function shortList(names: readonly string[], most = 3): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}
