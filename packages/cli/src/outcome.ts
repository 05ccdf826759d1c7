/** Why a command ended, and its exit code. Both are promises to scripts. */
export const EXIT_CODES = {
  done: 0,
  failed: 1,
  'not-found': 1,
  timeout: 1,
  'hook-failed': 1,
  unsettled: 1,
  'not-replaced': 1,
  'lease-lost': 1,
  usage: 2,
  blocked: 3,
  slow: 3,
  outage: 3,
  stranded: 3,
  unknown: 3,
  interrupted: 130,
} as const;

export type Reason = keyof typeof EXIT_CODES;

export interface Outcome {
  reason: Reason;
  /** Goes to standard error, and into the JSON. It may have several lines. */
  message?: string;
}

/** Ends a command with a reason other than `failed`. */
export class CommandError extends Error {
  readonly reason: Reason;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
  }
}
