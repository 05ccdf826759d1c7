import type { V1Job } from '@kubernetes/client-node';
import { printable } from '@keelson/core/toolkit';
import { controllerKindOf, type Controllers } from '../placement/controllers.ts';
import { decide, type Decision, isAtRisk, type NoSurge } from '../surge/decide.ts';
import { slowDown, SURGED } from './entry.ts';
import { type Leaver, UNWATCHED } from './leavers.ts';
import type { PlannedWorkload } from './plan.ts';
import type { RemedyCode } from './remedies.ts';

export type Finding = Pick<PlannedWorkload, 'downtime' | 'cause' | 'message' | 'remedies'>;

export const STAYS_UP: Finding = { downtime: 'none', remedies: [] };

/** A workload that cannot run two pods at once cannot have a second replica either. */
const WITHOUT_SURGE: Partial<Record<NoSurge['code'], RemedyCode[]>> = {
  'stateful-set': ['add-replica'],
  'no-deployment': ['add-replica'],
  'topology-spread': ['add-replica'],
  'selected-by-hash': ['add-replica'],
  'recreate-strategy': ['allow-second-copy'],
  'max-surge': ['allow-second-copy', 'add-replica'],
  'exclusive-volume': ['share-volume'],
  pinned: ['unpin'],
};

/** Applies the drain's own decision to the pod. */
export function planDeparture(leaver: Leaver, controllers: Controllers): void {
  const { entry, situation, policy, move, workload } = leaver;
  const { planned } = entry;
  const { action, cause, noSurge } = decide(situation, policy);
  if (move.isBound) {
    planned.placement = { result: 'pinned', reasons: ['its template sets nodeName to this node'] };
    const message = 'its template sets nodeName to this node, so its replacement starts here again';
    entry.failure = { kind: 'pod-returns', message, remedies: ['unbind-or-skip'] };
  }
  if (noSurge) planned.noSurge = { ...noSurge, message: printable(noSurge.message) };
  if (noSurge && policy.surge === 'always') planned.warnings.push(`no surge: ${noSurge.message}`);
  if (action === 'evict' && leaver.isLastInTurn)
    slowDown(entry, 'it waits until another pod of its workload is Ready');
  if (action === 'refuse') {
    const { downtime, message, remedies } = explain(leaver, decide(situation, policy));
    const outage = downtime === 'lasting' ? 'stay down' : 'go down';
    Object.assign(planned, { action, refusals: ['downtime'] });
    entry.obstacle ??= {
      kind: 'downtime',
      message: `${workload.name.kind} ${workload.name.name} would ${outage}: ${message}`,
      remedies: [...remedies, downtime === 'lasting' ? 'allow-lasting-downtime' : 'allow-brief-downtime'],
      refusals: ['downtime'],
    };
  } else if (action === 'surge') {
    Object.assign(planned, SURGED);
    if (cause) planStuckSurge(leaver, cause);
  } else if (overlapsItsReplacement(leaver, controllers)) {
    planned.warnings.push('its replacement starts while it is still stopping, so two copies may run at once');
  }
}

function planStuckSurge(leaver: Leaver, cause: Decision['cause']): void {
  const { entry, situation, policy } = leaver;
  const reasons = situation.prospect?.reasons.join('; ');
  if ((cause === 'no-room' || cause === 'own-node') && situation.prospect?.hasAutoscaler) {
    entry.planned.message = `its replacement waits for the autoscaler to add a node: ${reasons}`;
    return;
  }
  const evicted = decide(situation, { ...policy, otherwise: 'evict' });
  const remedies = cureOf(leaver, cause);
  if (evicted.action === 'evict' && !situation.needsExtraPod) remedies.push('evict-instead');
  else if (isAtRisk(situation) && policy.allowed !== 'lasting') remedies.push('allow-lasting-downtime');
  entry.obstacle ??= {
    kind: 'surge-cannot-start',
    message: `its replacement cannot start beside it: ${reasons}`,
    remedies,
  };
}

/** Their owners take care that only one copy runs, but an eviction does not wait as a rollout or a failure does. */
function overlapsItsReplacement({ entry: { pod }, situation }: Leaver, controllers: Controllers): boolean {
  if (controllerKindOf(pod) !== 'Job') return situation.obstacle?.code === 'recreate-strategy';
  return (controllers.of(pod) as V1Job | undefined)?.spec?.podReplacementPolicy === 'TerminatingOrFailed';
}

/** What the pod's leaving means for its workload. If the drain would refuse or fail, what an eviction would mean. */
export function findDowntime(leaver: Leaver): Finding {
  const { entry, situation, policy } = leaver;
  if (!isAtRisk(situation)) return STAYS_UP;
  if (entry.planned.action === 'delete')
    return explain(leaver, decide({ ...situation, siblings: 'none', isGuarded: false }, UNWATCHED));
  const decision = decide(situation, policy);
  if (decision.action === 'surge' && decision.cause && entry.obstacle)
    return explain(leaver, decide(situation, UNWATCHED));
  // The drain holds the pod until another is Ready, unless the caller lets it give up on that.
  const isSure =
    situation.isGuarded || ['beside', 'after', 'own-node'].includes(situation.prospect?.place ?? '');
  const mayGiveUp = decision.downtime === 'none' && !isSure && policy.allowed === 'lasting';
  return explain(leaver, mayGiveUp ? { ...decision, downtime: 'unknown', cause: undefined } : decision);
}

function explain(leaver: Leaver, { downtime, cause, noSurge }: Decision): Finding {
  const { situation, workload, entry } = leaver;
  const reasons = situation.prospect?.reasons.join('; ') ?? '';
  if (downtime === 'none') return STAYS_UP;
  if (situation.prospect?.place === 'not-replaced')
    return { downtime, cause: 'not-replaced', message: reasons, remedies: [] };
  if (!cause)
    return {
      downtime,
      cause: 'not-checked',
      message: `it is not known whether its replacement can start: ${reasons}`,
      remedies: [],
    };
  if (cause !== 'no-surge') {
    const lead = {
      'own-node': 'its replacement can run only on this node',
      'no-room': 'its replacement fits no node',
    }[cause as string];
    return {
      downtime,
      cause,
      message: lead ? `${lead} (${reasons})` : reasons,
      remedies: cureOf(leaver, cause),
    };
  }
  if (controllerKindOf(entry.pod) === 'Job')
    return {
      downtime,
      cause: 'job-restarts',
      message: 'its Job starts the work again in a new pod',
      remedies: ['let-finish'],
    };
  if (workload.readyPods > 1)
    return {
      downtime,
      cause,
      message: `all of its ${workload.readyPods} Ready pods can be down at once`,
      remedies: ['add-budget'],
    };
  const obstacle = situation.obstacle ?? (noSurge?.code === 'no-room' ? noSurge : undefined);
  const message = `its only Ready pod stops before the replacement is Ready${obstacle ? `, as ${obstacle.message}` : ''}`;
  if (!obstacle) return { downtime, cause, message, remedies: ['use-surge', 'add-replica'] };
  return { downtime, cause, message, remedies: [...(WITHOUT_SURGE[obstacle.code] ?? cureOf(leaver, cause))] };
}

/** What would let the replacement start. */
function cureOf({ move }: Leaver, cause: Decision['cause']): RemedyCode[] {
  if (cause === 'own-node') return ['unpin'];
  if (move.denial) return [move.isDeniedByServer ? 'admit-pod' : 'repair-pods'];
  return [cause !== 'no-room' && move.refusals?.surge ? 'raise-quota' : 'add-capacity'];
}
