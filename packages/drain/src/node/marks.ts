// Stored data: every later release must be able to read these. The README documents each.

/** `"true"` on a node that a drain made unschedulable. */
export const CORDONED = 'drain.keelson.dev/cordoned';
/** The RFC 3339 time from which `deleteAfterMs` counts. */
export const STARTED_AT = 'drain.keelson.dev/started-at';
/** The RFC 3339 time at which a drain added the label below. */
export const LEFT_LOAD_BALANCERS_AT = 'drain.keelson.dev/left-load-balancers-at';
export const EXCLUDE_FROM_LOAD_BALANCERS = 'node.kubernetes.io/exclude-from-external-load-balancers';

export const DRAIN_IN_PROGRESS = 'DrainInProgress';
export const DRAINED = 'Drained';
/** Other tools write the same condition types, so the reason tells ours from theirs. */
export const REASON_PREFIX = 'KeelsonDrain';
