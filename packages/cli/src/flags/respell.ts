import type { Option } from 'commander';
import { quote } from '@keelson/core/toolkit';
import { CommandError } from '../outcome.ts';
import { CLUSTER } from './flags.ts';
import { parseBoolean } from './values.ts';

const GLOBAL_FLAGS = CLUSTER.flatMap(({ syntax }) => syntax.match(/(?<=^| )-[\w-]+/g) ?? []);

/** kubectl takes its global flags before the command too. Each of them has a value. */
export function commandFirst(args: readonly string[]): string[] {
  let index = 0;
  for (;;) {
    const arg = args[index] ?? '';
    const hasValue = (flag: string): boolean => arg.startsWith(flag.length === 2 ? flag : `${flag}=`);
    if (GLOBAL_FLAGS.includes(arg)) index += 2;
    else if (GLOBAL_FLAGS.some(hasValue)) index += 1;
    else return [...args.slice(index, index + 1), ...args.slice(0, index), ...args.slice(index + 1)];
  }
}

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
