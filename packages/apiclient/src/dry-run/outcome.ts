import type { Wire } from '../wire.ts';

/** What came of an action: the answer, and what the record should say about it. */
export interface Outcome {
  reply?: Wire | string;
  /** Fails the call, in place of a reply. */
  failure?: unknown;
  isCreated?: boolean;
  /** A read that the getter left open. */
  isUnhandled?: boolean;
  change?: { before: Wire; after: Wire };
  unapplied?: string;
  unverified?: string | undefined;
}
