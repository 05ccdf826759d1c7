import type { Option } from 'commander';
import { quote } from '@keelson/core/toolkit';
import { CommandError } from '../outcome.ts';
import { parseBoolean } from './values.ts';

/**
 * Rewrites the spellings that kubectl takes and commander does not: `--force=1`, `--ignore_daemonsets`, `-o=json`
 * and a bare `--dry-run`. Values are never rewritten.
 */
export function respell(args: readonly string[], options: readonly Option[]): string[] {
  const result: string[] = [];
  const rest = args.values();
  for (const arg of rest) {
    if (arg === '--') return [...result, arg, ...rest];
    const [, written, value] = /^(--[\w-]+|-\w)(?:=(.*))?$/s.exec(arg) ?? [];
    const name = written?.replaceAll('_', '-');
    const option = name && options.find(({ long, short }) => name === long || name === short);
    if (!option) result.push(arg);
    else if (value !== undefined) result.push(withValue(option, value));
    else if (name === '--dry-run') result.push('--dry-run=client');
    else {
      const next = option.required ? rest.next().value : undefined;
      result.push(next === undefined ? name : withValue(option, next));
    }
  }
  return result;
}

function withValue(option: Option, value: string): string {
  if (option.required || option.negate) return `${option.long}=${value}`;
  const isOn = parseBoolean(value);
  if (isOn === undefined)
    throw new CommandError('usage', `${option.long} must be true or false, but is ${quote(value)}.`);
  return `--${isOn ? '' : 'no-'}${option.name()}`;
}
