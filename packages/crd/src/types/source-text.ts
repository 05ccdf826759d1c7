import { printable } from '@keelson/core/toolkit';

/** A JSON value as TypeScript source. */
export function literal(value: unknown): string {
  return printable(JSON.stringify(value));
}

export function propertyName(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** `max-size` becomes `MaxSize`. What an identifier cannot hold is left out. */
export function pascalCase(text: string): string {
  return text
    .split(/[^A-Za-z0-9]+/)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');
}

/** The lines of a doc comment. The text can neither end the comment, nor be read as a tag or a directive. */
export function docComment(text: unknown, indent: string): string[] {
  if (typeof text !== 'string' || !text.trim()) return [];
  const lines = text
    .trim()
    .split(/\r?\n/)
    .map((line) =>
      printable(line.replaceAll('\t', '  ').trimEnd())
        .replaceAll('*/', '*\\/')
        .replace(/(?<!\w)@/g, '\\@'),
    );
  if (lines.length === 1) return [`${indent}/** ${lines[0]} */`];
  return [`${indent}/**`, ...lines.map((line) => `${indent} * ${line}`.trimEnd()), `${indent} */`];
}
