import { describeRemedies, type DrainBlocker, type RefusalCode, type RemedyCode } from '@keelson/drain';
import { adviceOnHolders } from './holder-advice.ts';

const SKIP = 'skip it with --pod-selector, so that it stays on the node and shares its downtime';

/** The remedies for which the library names an option. */
const FLAGS: Partial<Record<RemedyCode, string>> = {
  'allow-or-skip': `remove the pod yourself, or ${SKIP}`,
  'allow-brief-downtime': 'pass --allow-downtime=brief',
  'allow-lasting-downtime': 'pass --allow-downtime=lasting',
  'use-surge': 'leave out --surge=false',
  'evict-instead': 'leave out --surge',
  'abandon-node': 'make sure that it is off and pass --abandon-unreachable',
  'skip-wait': 'pass --skip-wait-for-delete-timeout',
  'unbind-or-skip': `remove nodeName from the template, or ${SKIP}`,
  'raise-max-unavailable': 'raise --max-unavailable',
};

/** The flags that lift a filter's refusal. */
export const ALLOWED_BY: Partial<Record<RefusalCode, string>> = {
  unmanaged: '--force',
  'job-unchecked': '--force',
  'empty-dir': '--delete-emptydir-data',
  'memory-empty-dir': '--delete-memory-emptydir-data',
  'do-not-disrupt': '--do-not-disrupt=ignore',
};

/** Remedies as one sentence, in the command's terms. Empty if there are none. */
export function adviceOn(remedies: readonly RemedyCode[]): string {
  return describeRemedies(remedies, FLAGS);
}

/** What blocks a plan and what to do about it, in the command's terms. */
export function explainBlocker({ message, refusals = [], remedies, holders }: DrainBlocker): {
  why: string;
  fix: string;
} {
  if (holders) return { why: message, fix: adviceOnHolders(holders) };
  const flags = [...new Set(refusals.flatMap((code) => ALLOWED_BY[code] ?? []))].join(' and ');
  const words = flags ? { 'allow-or-skip': `pass ${flags}, ${FLAGS['allow-or-skip']}` } : {};
  return { why: message, fix: describeRemedies(remedies, { ...FLAGS, ...words }) };
}
