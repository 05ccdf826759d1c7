import { isRecord, isSameJson, printable } from '@keelson/core/toolkit';
import { type Wire, withMetadata } from '../../wire.ts';
import { redact } from './redact.ts';

/**
 * One line per field that differs: `+ path: new`, `- path: old` or `~ path: old -> new`. Values are compared before
 * they are hidden, so a changed Secret key shows as changed.
 */
export function diffOf(before: Wire, after: Wire, isSensitive: boolean): string {
  function* compare(old: unknown, next: unknown, label: string, pointer: string): Generator<string> {
    const show = (value: unknown): string => JSON.stringify(isSensitive ? redact(value, pointer) : value);
    if ((isRecord(old) && isRecord(next)) || (Array.isArray(old) && Array.isArray(next))) {
      const [olds, nexts] = [new Map(Object.entries(old)), new Map(Object.entries(next))];
      for (const key of new Set([...olds.keys(), ...nexts.keys()])) {
        yield* compare(
          olds.get(key),
          nexts.get(key),
          extend(label, key, Array.isArray(old)),
          `${pointer}/${key}`,
        );
      }
    } else if (old === undefined) yield `+ ${label}: ${show(next)}`;
    else if (next === undefined) yield `- ${label}: ${show(old)}`;
    else if (!isSameJson(old, next)) yield `~ ${label}: ${show(old)} -> ${show(next)}`;
  }
  const noise = { generation: undefined, managedFields: undefined };
  return [...compare(withMetadata(before, noise), withMetadata(after, noise), '', '')]
    .map(printable)
    .join('\n');
}

function extend(label: string, key: string, isIndex: boolean): string {
  if (isIndex) return `${label}[${key}]`;
  if (!/^[\w-]+$/.test(key)) return `${label}[${JSON.stringify(key)}]`;
  return label ? `${label}.${key}` : key;
}
