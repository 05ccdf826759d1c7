import { isLabelKey, isLabelValue, parseSelector } from '@keelson/core';
import { messageOf, parseGoDuration, quote } from '@keelson/core/toolkit';
import { CommandError } from '../outcome.ts';

/** Turns the text of a flag into its value, or throws a usage error that names the flag. */
export type ValueParser<T> = (text: string, flag: string) => T;

/** What `--fail-on` can name, worst first. */
export const FINDINGS = ['outage', 'stranded', 'unknown', 'slow'] as const;
export type Finding = (typeof FINDINGS)[number];

export interface LeaseKey {
  namespace: string;
  name: string;
}

const MIN_LEASE_MS = 2000;

function refuse(flag: string, wanted: string, given: string): never {
  throw new CommandError('usage', `${flag} must be ${wanted}, but is ${quote(given)}.`);
}

/** The spellings of Go's `strconv.ParseBool`, which kubectl uses. */
export function parseBoolean(text: string): boolean | undefined {
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(text) ? false : undefined;
}

export function oneOf<const T extends string>(choices: readonly T[]): ValueParser<T> {
  return (text, flag) =>
    choices.find((choice) => choice === text) ?? refuse(flag, `one of ${choices.join(', ')}`, text);
}

/** An unset shell variable must not select every node, or run an empty hook. */
export const notEmpty: ValueParser<string> = (text, flag) => {
  if (text.trim() === '') throw new CommandError('usage', `${flag} is empty.`);
  return text;
};

export const labelSelector: ValueParser<string> = (text, flag) => {
  try {
    parseSelector(text);
    return text;
  } catch (error) {
    throw new CommandError('usage', `${flag}: ${messageOf(error)}`);
  }
};

export const seconds: ValueParser<number> = (text, flag) =>
  /^[-+]?\d{1,9}$/.test(text) ? Number(text) : refuse(flag, 'a whole number of seconds', text);

export const duration: ValueParser<number> = (text, flag) =>
  text === '0' ? 0 : (parseGoDuration(text) ?? refuse(flag, 'like 90s or 1h30m', text));

/** For kubectl, a bare number is seconds. */
export const requestTimeout: ValueParser<number> = (text, flag) =>
  /^\d{1,9}$/.test(text) ? Number(text) * 1000 : duration(text, flag);

export const nodeSelector: ValueParser<string> = (text, flag) => labelSelector(notEmpty(text, flag), flag);

export const leaseDuration: ValueParser<number> = (text, flag) =>
  duration(text, flag) >= MIN_LEASE_MS ? duration(text, flag) : refuse(flag, 'at least 2s', text);

export const nodeCount: ValueParser<number | string> = (text, flag) => {
  if (/^(100|\d?\d)%$/.test(text)) return text;
  return /^[1-9]\d*$/.test(text) ? Number(text) : refuse(flag, 'like 2 or 25%', text);
};

export const dryRun: ValueParser<'none' | 'client' | 'server'> = (text, flag) => {
  const isOn = parseBoolean(text);
  if (isOn !== undefined) return isOn ? 'client' : 'none';
  return oneOf(['none', 'client', 'server'])(text, flag);
};

export const findings: ValueParser<Finding[]> = (text, flag) =>
  text.split(',').map((word) => oneOf(FINDINGS)(word.trim(), flag));

export const runId: ValueParser<string> = (text, flag) =>
  text !== '' && isLabelValue(text) ? text : refuse(flag, 'a valid label value, such as kernel-6.12', text);

export const labelKey: ValueParser<string> = (text, flag) =>
  isLabelKey(text) ? text : refuse(flag, 'a label key, such as topology.kubernetes.io/zone', text);

export const leaseKey: ValueParser<LeaseKey> = (text, flag) => {
  const [, namespace, name] = /^([a-z0-9-]{1,63})\/([a-z0-9][a-z0-9.-]{0,252})$/.exec(text) ?? [];
  return namespace && name ? { namespace, name } : refuse(flag, 'like kube-system/keelson-roll', text);
};
