// Stored data: every later release must be able to read these. The README documents each.

export const FIELD_MANAGER = 'keelson-drain';
/** Shares `spec.unschedulable` with whoever cordoned the node. An uncordon removes its managedFields entry. */
export const DEADLINE_FIELD_MANAGER = 'keelson-drain-deadline';

/** `"true"` on a node that a drain made unschedulable. */
export const CORDONED = 'drain.keelson.dev/cordoned';
/** The RFC 3339 time from which `deleteAfterMs` counts. */
export const STARTED_AT = 'drain.keelson.dev/started-at';
/** JSON that one `drainStep` leaves for the next. */
export const CHECKPOINT = 'drain.keelson.dev/checkpoint';
/** A random value, on a pod that an eviction of its sibling has counted on. Only the write matters. */
export const COUNTED_ON = 'drain.keelson.dev/counted-on';

export const EXCLUDE_FROM_LOAD_BALANCERS = 'node.kubernetes.io/exclude-from-external-load-balancers';
/** The RFC 3339 time at which a drain set that label. */
export const LEFT_LOAD_BALANCERS_AT = 'drain.keelson.dev/left-load-balancers-at';
/** The value that the label had before, if it had one. */
export const LOAD_BALANCER_LABEL_WAS = 'drain.keelson.dev/load-balancer-label-was';

export const DRAIN_IN_PROGRESS = 'DrainInProgress';
export const DRAINED = 'Drained';
/** Other tools write the same condition types, so the reason tells ours from theirs. */
export const REASON_PREFIX = 'KeelsonDrain';
