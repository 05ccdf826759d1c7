import type { V1LabelSelector } from '@kubernetes/client-node';
import { quote } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import { parseSelectorObject } from './parse-object.ts';
import { parseSelectorText } from './parse-text.ts';
import { invalidSelector } from './requirement.ts';

/** A parsed label selector. */
export interface Selector {
  matches(labels: Readonly<Record<string, string | undefined>> | null | undefined): boolean;
  /** The canonical text. It is empty both for "everything" and for "nothing". */
  toString(): string;
}

/** As in Kubernetes, `''` and `{}` match everything, and `null` matches nothing. */
export type SelectorInput = string | V1LabelSelector | Selector | null;

const NOTHING: Selector = Object.freeze({ matches: () => false, toString: () => '' });

/**
 * Parses a label selector with the server's rules; an absent one matches nothing. Throws a `TypeError` for a bad
 * one, for text over 65,536 characters and for an object with over 10,000 keys and values.
 *
 * @example
 * parseSelector('tier in (web, api), !canary').matches({ tier: 'web' }); // true
 */
export function parseSelector(input: SelectorInput | undefined): Selector {
  if (input === null || input === undefined) return NOTHING;
  if (typeof input !== 'string' && !isRecord(input)) {
    throw invalidSelector(`expected a string or { matchLabels, matchExpressions }, but got ${quote(input)}`);
  }
  if (isSelector(input)) return input;
  const requirements = typeof input === 'string' ? parseSelectorText(input) : parseSelectorObject(input);
  requirements.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  return {
    matches: (labels) => requirements.every((requirement) => requirement.matches(labels ?? {})),
    toString: () => requirements.join(','),
  };
}

function isSelector(input: unknown): input is Selector {
  return isRecord(input) && typeof input['matches'] === 'function';
}
