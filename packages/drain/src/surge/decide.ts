// The one rule for surges and downtime. Drains, plans and the simulation all ask it.

/** How long a workload has no Ready pod: never, until its replacement has started, or with no end in sight. */
export type Downtime = 'none' | 'brief' | 'lasting';

/** Why a pod is not surged. */
export interface NoSurge {
  /** More codes may be added. */
  code:
    | 'not-needed'
    | 'not-ready'
    | 'stateful-set'
    | 'no-deployment'
    | 'recreate-strategy'
    | 'max-surge'
    | 'pinned'
    | 'exclusive-volume'
    | 'topology-spread'
    | 'selected-by-hash'
    /** The replacement could not start beside it. */
    | 'no-room'
    | 'replacement-not-ready';
  message: string;
}

/** Why a workload would go down. More codes may be added. */
export type DowntimeCause =
  /** Its replacement has a place, but starts only when the pod has gone. */
  | 'no-surge'
  /** Its replacement can run only on the node that is drained. */
  | 'own-node'
  | 'no-room'
  /** The server or the controller would not create its replacement. */
  | 'not-created'
  /** A replacement was started, and did not become available. */
  | 'not-available';

/** What the caller allows for one pod. */
export interface Policy {
  /** `excluded` is `never`, by the caller's function and for this pod alone. */
  surge: 'never' | 'excluded' | 'needed' | 'always';
  otherwise: 'fail' | 'evict' | undefined;
  allowed: Downtime;
}

/** What is known about one pod that is to leave. */
export interface Situation {
  isReady: boolean;
  /**
   * The other pods of its workload:
   * - `stay`: one is Ready on a node that is not being emptied.
   * - `leave`: some are Ready, but all of those must leave too. They can take turns.
   * - `start`: none is Ready, but one is on its way.
   * - `fail`: none is Ready, and one that this drain caused to start did not become available.
   * - `none`: none is Ready, or will be while this pod's node is out.
   */
  siblings: 'stay' | 'leave' | 'start' | 'fail' | 'none';
  /** A budget keeps a Ready pod of its workload. */
  isGuarded: boolean;
  /** Only one more healthy pod can open its budget. */
  needsExtraPod: boolean;
  /** What rules a surge out, whatever room there is. */
  obstacle?: NoSurge | undefined;
  /** Where its replacement would go. Absent if nobody has looked. */
  prospect?:
    | {
        place: 'beside' | 'after' | 'own-node' | 'no-room' | 'refused' | 'not-replaced' | 'unknown';
        reasons: readonly string[];
        hasAutoscaler?: boolean | undefined;
      }
    | undefined;
  /** Its surge was tried, and no replacement became available. */
  failedSurge?: NoSurge | undefined;
  /** The run brings its node back. */
  nodeReturns: boolean;
}

export interface Decision {
  /** `wait` is for a sibling to be Ready. `fail` follows a failed surge that the caller insists on. */
  action: 'evict' | 'surge' | 'wait' | 'refuse' | 'fail';
  /** What follows from the action. For `refuse` and `fail`, what an eviction would cause. */
  downtime: Downtime | 'unknown';
  /** With `brief` and `lasting`. With `surge`: it is tried although its replacement cannot start at present. */
  cause?: DowntimeCause | undefined;
  noSurge?: NoSurge | undefined;
}

const NOT_NEEDED: NoSurge = {
  code: 'not-needed',
  message: 'its workload keeps a Ready pod, and no budget needs an extra one',
};

const EXCLUDED: NoSurge = { code: 'not-needed', message: 'surge.when returned false for it' };

const CAUSES = {
  beside: 'no-surge',
  after: 'no-surge',
  'own-node': 'own-node',
  'no-room': 'no-room',
  refused: 'not-created',
  'not-replaced': 'not-created',
  unknown: undefined,
} as const;

/** Whether a pod's workload depends on what becomes of it. */
export function isAtRisk({ isReady, siblings }: Pick<Situation, 'isReady' | 'siblings'>): boolean {
  return isReady && siblings !== 'stay';
}

/** A caller who neither surges nor limits downtime gets no further reads. */
export function looksAtWorkloads({ surge, allowed }: Policy): boolean {
  return allowed !== 'lasting' || surge === 'needed' || surge === 'always';
}

/** Whether the caller wants the pod surged, if that is possible. */
export function wantsSurge(situation: Situation, { surge }: Policy): boolean {
  const { isGuarded, siblings, needsExtraPod } = situation;
  // Under a budget the pods take turns by themselves, as long as there is another one to take a turn.
  const takesTurns = isGuarded && (siblings === 'leave' || siblings === 'start');
  return (
    surge === 'always' || (surge === 'needed' && (needsExtraPod || (isAtRisk(situation) && !takesTurns)))
  );
}

/** Decides how a pod leaves, and what that means for its workload. */
export function decide(situation: Situation, policy: Policy): Decision {
  const { obstacle, prospect, failedSurge, needsExtraPod } = situation;
  const plain = withoutSurge(situation, policy);
  // Evicting is no way out of a surge that a budget needs, or that the caller asked for by name.
  const fallsBack =
    policy.otherwise === undefined
      ? policy.surge !== 'always' && !needsExtraPod
      : policy.otherwise === 'evict';
  if (failedSurge) return { ...plain, ...(!fallsBack && { action: 'fail' }), noSurge: failedSurge };
  if (policy.surge === 'never') return plain;
  if (policy.surge === 'excluded') return { ...plain, noSurge: EXCLUDED };
  if (!wantsSurge(situation, policy)) return { ...plain, noSurge: obstacle ?? NOT_NEEDED };
  if (obstacle) return { ...plain, noSurge: obstacle };
  if (!prospect || prospect.place === 'beside' || prospect.place === 'unknown')
    return { action: 'surge', downtime: 'none' };

  const cause = CAUSES[prospect.place];
  const noSurge: NoSurge = {
    code: 'no-room',
    message: `its replacement cannot start beside it: ${prospect.reasons.join('; ')}`,
  };
  const mustStayUp = isAtRisk(situation) && policy.allowed !== 'lasting';
  if (cause === 'not-created' && mustStayUp) return { action: 'refuse', downtime: 'lasting', cause, noSurge };
  // The surge's Pending pod is what makes an autoscaler add a node. That also helps the only node of a pool.
  const needsNode =
    (cause === 'no-room' && mustStayUp) || (cause === 'own-node' && plain.action === 'refuse');
  const mayGetNode =
    (cause === 'no-room' || cause === 'own-node') && isAtRisk(situation) && prospect.hasAutoscaler;
  return needsNode || mayGetNode || !fallsBack
    ? { action: 'surge', downtime: 'none', cause }
    : { ...plain, noSurge };
}

function withoutSurge(situation: Situation, { allowed }: Policy): Decision {
  const { siblings, isGuarded, prospect, failedSurge, nodeReturns } = situation;
  const limit = (downtime: Decision['downtime'], cause?: DowntimeCause): Decision => {
    const isAllowed = allowed === 'lasting' || (allowed === 'brief' && downtime !== 'lasting');
    return { action: isAllowed ? 'evict' : 'refuse', downtime, cause };
  };
  if (!isAtRisk(situation)) return { action: 'evict', downtime: 'none' };
  if (failedSurge) return limit('lasting', failedSurge.code === 'no-room' ? 'no-room' : 'not-available');
  if (isGuarded) return { action: 'evict', downtime: 'none' };
  if (siblings === 'start') return { action: 'wait', downtime: 'none' };
  if (siblings === 'fail') return limit('lasting', 'not-available');
  const cause = prospect && CAUSES[prospect.place];
  if (cause && cause !== 'no-surge' && !(cause === 'own-node' && nodeReturns)) return limit('lasting', cause);
  if (siblings === 'leave') return { action: 'evict', downtime: 'none' };
  return cause ? limit('brief', cause) : limit('unknown');
}
