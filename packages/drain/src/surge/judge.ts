import type { V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';
import { isForbidden } from '@keelson/core';
import { messageOf, printable, Semaphore } from '@keelson/core/toolkit';
import { hasNoSlack, keepsReadyPod } from '../facts/budgets.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { isReady, isTerminating, uidOf } from '../facts/pods.ts';
import { beforeSurge, readSurgeRecord } from '../facts/surge-record.ts';
import { Recent } from '../live/recent.ts';
import { type DrainOptions, policyOf, surgeLimitsOf } from '../options.ts';
import type { Prospect } from '../placement/prospect.ts';
import { type Kin, Siblings, type SiblingsContext, type Turn } from '../workloads/siblings.ts';
import {
  describeWorkload,
  isPerNode,
  resourceOf,
  type Workload,
  workloadKey,
  workloadOf,
} from '../workloads/workload.ts';
import {
  type Decision,
  decide,
  isAtRisk,
  looksAtWorkloads,
  type NoSurge,
  type Policy,
  type Situation,
  wantsSurge,
} from './decide.ts';
import { type Eligibility, type Owners, SurgeAssessor } from './eligibility.ts';

export interface JudgeContext extends SiblingsContext {
  options: DrainOptions;
  nodeReturns: boolean;
  /** When the drain began. */
  startedAt: () => number;
  retry: <T>(step: () => Promise<T>) => Promise<T>;
  /** The budgets that cover a pod. */
  budgetsOf: (pod: V1Pod) => Promise<V1PodDisruptionBudget[]>;
  /** Asks where a replacement would go. Without it, nobody looks. */
  foresee?: ((pod: V1Pod, surges: boolean) => Promise<Prospect>) | undefined;
}

export interface Question {
  /** A pod whose workload stays up needs its budgets read only once one of them has blocked it. */
  withBudgets?: boolean | undefined;
  failedSurge?: NoSurge | undefined;
  /** The eviction follows at once, so the answer `evict` tells the pod's siblings that it is leaving. */
  isFinal?: boolean | undefined;
}

export interface Verdict extends Decision {
  /** Absent for a pod that no long-running workload wants. */
  workload: Workload | undefined;
  /** Its workload has no other Ready pod. */
  isLast: boolean;
  /** Its workload depends on its replacement finding a place. */
  needsRoom: boolean;
  /** If its surge fails, it is evicted. */
  givesWay: boolean;
  /** With the action `surge`. */
  owners: Owners | undefined;
  /** With the action `evict`, if no budget makes the workload's pods take turns. */
  turn: Turn | undefined;
  /** In words, what `cause` rests on. */
  reason: string;
  /** What could not be checked. */
  unchecked: string | undefined;
}

const CONCURRENT_READS = 20;

/** Gathers the live evidence that `decide` needs about a pod, and reads no more than the answer depends on. */
export class Judge {
  readonly siblings: Siblings;
  readonly #context: JudgeContext;
  readonly #assessor: SurgeAssessor;
  readonly #reads = new Semaphore(CONCURRENT_READS);
  readonly #policies = new Map<string, Promise<Policy>>();
  /** One pod stands for its workload, or its pods would compete for room that only the first of them needs. */
  readonly #prospects = new Recent<Prospect | undefined>();

  constructor(context: JudgeContext) {
    this.#context = context;
    this.siblings = new Siblings(context, (read) => this.#read(read));
    this.#assessor = new SurgeAssessor(context.client, context.signal);
  }

  async decide(pod: V1Pod, { withBudgets, failedSurge, isFinal }: Question = {}): Promise<Verdict> {
    const { options, nodeReturns, ledger, foresee } = this.#context;
    const original = beforeSurge(pod);
    const owner = workloadOf(original);
    const workload = owner && !isPerNode(owner) ? owner : undefined;
    const asked = await this.#policyOf(original, workload);
    const isOut = readSurgeRecord(pod) !== undefined;
    const policy: Policy = isOut && !failedSurge ? { ...asked, surge: 'never' } : asked;
    // A custom controller's rules are unknown.
    const isChecked =
      workload !== undefined && isReady(pod) && resourceOf(workload) !== undefined && looksAtWorkloads(asked);
    const readKin = (): Promise<Kin | undefined> | undefined =>
      isChecked ? this.siblings.read(original, workload) : undefined;
    const patience = { ...surgeLimitsOf(options), nodeReturns, startedAt: this.#context.startedAt() };

    let kin = await readKin();
    let budgets: V1PodDisruptionBudget[] | undefined;
    let eligibility: Eligibility | undefined;
    let prospect: Prospect | undefined;
    let isFresh = false;
    // Each read takes time, in which siblings may leave. So the last round reads nothing.
    for (;;) {
      while (kin && !this.siblings.isUsable(kin)) kin = await readKin();
      const siblings = kin ? this.siblings.standingOf(pod, kin, patience) : 'stay';
      const sharesItsNode = kin?.pods.every(({ spec }) => spec?.nodeName === pod.spec?.nodeName);
      const situation: Situation = {
        isReady: isReady(pod),
        siblings: siblings === 'leave' && sharesItsNode && prospect?.place === 'own-node' ? 'none' : siblings,
        isGuarded: keepsReadyPod(
          budgets ?? [],
          kin?.pods.filter((one) => isReady(one) && !isTerminating(one)).length ?? 0,
        ),
        needsExtraPod: (budgets ?? []).some(hasNoSlack),
        obstacle: eligibility && 'obstacle' in eligibility ? eligibility.obstacle : undefined,
        prospect,
        failedSurge,
        nodeReturns,
      };
      const decision = decide(situation, policy);
      const owners = eligibility && 'obstacle' in eligibility ? undefined : eligibility;
      // The pods of a StatefulSet differ, and it is the last one that matters.
      const key = workload && siblings !== 'none' ? workloadKey(workload) : uidOf(pod);
      const look = (maxAgeMs?: number): Promise<Prospect | undefined> =>
        this.#foresee(pod, key, owners !== undefined, !owners && policy.allowed !== 'lasting', maxAgeMs);
      if (!budgets && (isAtRisk(situation) || (withBudgets && policy.surge === 'needed'))) {
        budgets = await this.#context.budgetsOf(pod);
      } else if (!eligibility && !isOut && wantsSurge(situation, policy)) {
        eligibility = await this.#read(() => this.#assessor.assess(pod));
      } else if (foresee && workload && !prospect && needsProspect(situation, policy, decision)) {
        prospect = await look(Infinity);
      } else if (prospect && !isFresh && restsOnProspect(decision)) {
        prospect = await look();
        kin = await readKin();
        isFresh = true;
      } else {
        if (isFinal && workload && decision.action === 'evict') ledger.noteRemoval(pod, workload);
        const takesTurns =
          siblings === 'leave' && decision.downtime === 'none' && !situation.isGuarded && !isOut;
        const noRoom: NoSurge = { code: 'no-room', message: '' };
        return {
          ...decision,
          ...(workload && isReady(pod) && !isChecked && { downtime: 'unknown' }),
          workload: isChecked && !kin ? undefined : workload,
          isLast: isAtRisk(situation) && siblings !== 'leave',
          needsRoom: prospect !== undefined && isAtRisk(situation) && prospect.place !== 'own-node',
          givesWay: decide({ ...situation, failedSurge: noRoom }, asked).action === 'evict',
          owners,
          turn: kin && takesTurns ? this.siblings.turnOf(pod, kin) : undefined,
          reason: printable(reasonFor(situation, decision)),
          unchecked: decision.action === 'evict' ? prospect?.unchecked : undefined,
        };
      }
    }
  }

  /** For a pod that is deleted whatever follows: its workload, if it is the last Ready pod of that. */
  async noteDeletion(pod: V1Pod): Promise<Workload | undefined> {
    const original = beforeSurge(pod);
    const workload = workloadOf(original);
    if (!workload || !isReady(pod) || !resourceOf(workload)) return undefined;
    if (!looksAtWorkloads(await this.#policyOf(original, workload))) return undefined;
    const kin = await this.siblings.read(original, workload).catch(() => undefined);
    const patience = { startedAt: 0, readyTimeoutMs: 0, nodeReturns: false };
    const siblings = kin ? this.siblings.standingOf(pod, kin, patience) : 'stay';
    this.#context.ledger.noteRemoval(pod, workload);
    return siblings === 'stay' || siblings === 'leave' ? undefined : workload;
  }

  /** Without `isRequired`, a missing right only costs time: the surge is tried, or the caller allows what follows. */
  #foresee(
    pod: V1Pod,
    key: string,
    surges: boolean,
    isRequired: boolean,
    maxAgeMs?: number,
  ): Promise<Prospect | undefined> {
    const { foresee, retry } = this.#context;
    const ask = async (): Promise<Prospect | undefined> =>
      foresee?.(pod, surges).catch((error: unknown): Prospect => {
        if (isRequired || !isForbidden(error)) throw error;
        return { place: 'unknown', reasons: [], hasAutoscaler: false, unchecked: messageOf(error) };
      });
    return this.#prospects.get(`${key} ${surges}`, () => retry(ask), maxAgeMs);
  }

  #policyOf(pod: V1Pod, workload: Workload | undefined): Promise<Policy> {
    return getOrCreate(this.#policies, uidOf(pod), () => policyOf(this.#context.options, pod, workload));
  }

  #read<T>(read: () => Promise<T>): Promise<T> {
    return this.#context.retry(() => this.#reads.run(read, this.#context.signal));
  }
}

/** Such as `Deployment shop/web would be down with no end in sight: ...`. It names no option. */
export function describeDowntime({ workload, downtime, reason }: Verdict): string {
  const length = downtime === 'lasting' ? 'with no end in sight' : 'until its replacement is Ready';
  return `${workload ? describeWorkload(workload) : 'its workload'} would be down ${length}: ${reason}`;
}

function needsProspect(situation: Situation, policy: Policy, { action }: Decision): boolean {
  const { siblings, failedSurge } = situation;
  if (action === 'surge') return isAtRisk(situation) || policy.otherwise === 'evict';
  return isAtRisk(situation) && !situation.isGuarded && !failedSurge && ['leave', 'none'].includes(siblings);
}

/** A surge is its own check. Anything else that rests on the cluster's room needs a new look at it. */
function restsOnProspect({ action, downtime, noSurge }: Decision): boolean {
  return action !== 'surge' && (downtime !== 'none' || noSurge?.code === 'no-room');
}

function reasonFor({ prospect, failedSurge, siblings }: Situation, { cause, noSurge }: Decision): string {
  if (failedSurge) return failedSurge.message;
  if (siblings === 'fail' && cause === 'not-available')
    return 'the pod that replaces its sibling has not become Ready';
  const reasons = prospect?.reasons.join('; ');
  if (cause === 'no-room') return `its replacement fits no other node (${reasons})`;
  if (cause === 'own-node') return `its replacement can run only on this node (${reasons})`;
  return cause === 'not-created' ? `${reasons}` : (noSurge?.message ?? 'it is not surged');
}
