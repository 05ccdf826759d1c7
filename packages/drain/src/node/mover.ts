import type { V1Pod } from '@kubernetes/client-node';
import { isForbidden, keyOf, Pods, sleep } from '@keelson/core';
import { untilAborted, withDeadline } from '@keelson/core/toolkit';
import { GiveUp } from '../drain-error.ts';
import { gateFor } from '../evict/budget-gate.ts';
import type { Drain } from '../evict/drain.ts';
import { deletePod, evictPod } from '../evict/remove-pod.ts';
import type { TrackedPod } from '../evict/tracked-pod.ts';
import { isReady, podName, uidOf } from '../facts/pods.ts';
import { Prospects } from '../placement/prospects.ts';
import type { NoSurge } from '../surge/decide.ts';
import { describeDowntime, Judge, type Question, type Verdict } from '../surge/judge.ts';
import { Surges } from '../surge/run-surges.ts';
import type { Health } from '../workloads/health.ts';
import type { Workload } from '../workloads/workload.ts';
import { HeadStart } from './head-start.ts';

// A pod that waits for a sibling, or for the deadline, is judged again this often.
const JUDGE_AGAIN_MS = 5000;
const MIN_PAUSE_MS = 50;

/** Takes single pods off the node, each in the way that keeps its workload up. */
export class Mover {
  readonly surges: Surges;
  /** From this time on, by `performance.now()`, pods are deleted. */
  deleteAt: number = Infinity;
  readonly #drain: Drain;
  readonly #judge: Judge;
  readonly #headStart: HeadStart;
  #nodesChecked: Promise<void> | undefined;

  constructor(drain: Drain) {
    const { client, signal, options, watches, workloads, isDraining } = drain;
    const prospects = new Prospects(client, { isDraining, signal });
    this.#drain = drain;
    this.surges = new Surges(drain);
    this.#headStart = new HeadStart(drain);
    this.#judge = new Judge({
      client,
      signal,
      options,
      isDraining,
      ledger: workloads.ledger,
      nodeReturns: drain.run?.nodeReturns ?? false,
      startedAt: () => drain.checkpoint.startedAt,
      retry: (step) => drain.retry(step),
      budgetsOf: (pod) => gateFor(watches, pod).budgetsOf(pod, signal),
      foresee: (pod, surges) => drain.clock.without(prospects.of(pod, { surges })),
    });
  }

  /** Asks what will follow for each pod that is to leave, and writes nothing. Resolves to those that must stay. */
  async foresee(): Promise<TrackedPod[]> {
    const drain = this.#drain;
    const { deleteAfterMs } = drain.options;
    const pods = drain.tracker.present.filter(
      ({ progress, surge }) => progress?.state === 'pending' && !surge,
    );
    if (deleteAfterMs === 0) return [];
    const verdicts = await untilAborted(
      Promise.all(pods.map(async (tracked) => [tracked, await this.#judge.decide(tracked.pod)] as const)),
      drain.signal,
    );
    const refused = verdicts.filter(([, { action }]) => action === 'refuse' && deleteAfterMs === undefined);
    for (const [tracked, verdict] of refused) tracked.refused(verdict, describeDowntime(verdict));
    if (refused.length > 0) return refused.map(([tracked]) => tracked);

    for (const [tracked, verdict] of verdicts) this.#headStart.add(tracked, verdict);
    const [surged] = verdicts.find(([, { action }]) => action === 'surge') ?? [];
    if (surged && !drain.checkpoint.isResumed) await this.#checkRightToSurge(surged.pod);
    return [];
  }

  /** Makes one pod leave. The signal aborts if it leaves by itself, its turn is over, or the drain ends. */
  async move(tracked: TrackedPod, signal: AbortSignal): Promise<void> {
    const timeoutMs = this.deleteAt - performance.now();
    const onTimeout = (): Promise<void> => this.#delete(tracked, signal);
    const move = async (inTime: AbortSignal): Promise<void> => {
      const { surge } = tracked;
      if (surge) return this.surges.resume(tracked, surge, () => this.#move(tracked, inTime, false));
      await this.#headStart.yieldTo(tracked, inTime);
      await this.#move(tracked, inTime, false);
    };
    try {
      if (timeoutMs === Infinity) await move(signal);
      else await (timeoutMs > 0 ? withDeadline({ signal, timeoutMs, onTimeout }, move) : onTimeout());
    } finally {
      if (!tracked.isLeaving) this.#drain.workloads.ledger.leaving.delete(uidOf(tracked.pod));
    }
  }

  /**
   * The pod is judged on live evidence before each thing that is done to it. `hasSlot`: it is its turn to be surged.
   * Resolves to false if it gives that turn up.
   */
  async #move(tracked: TrackedPod, signal: AbortSignal, hasSlot: boolean): Promise<boolean> {
    const drain = this.#drain;
    let failedSurge: NoSurge | undefined;
    let hasWaited = false;
    const judge = async (question?: Question): Promise<Verdict> => {
      const withBudgets = drain.watches.isFleet || tracked.attempts > 0;
      const decide = (): Promise<Verdict> =>
        this.#judge.decide(tracked.pod, { ...question, withBudgets, failedSurge });
      this.#nodesChecked ??= drain.retry(() => this.#judge.siblings.recheckNodes());
      const verdict = await untilAborted(this.#nodesChecked.then(decide), signal);
      tracked.judged(verdict);
      return verdict;
    };
    while (!tracked.isLeaving) {
      const verdict = await judge();
      const { action, workload, owners } = verdict;
      const { surge } = tracked;
      if (surge && !hasWaited) {
        failedSurge = await this.surges.awaitReplacement(tracked, surge, verdict.givesWay, signal);
        hasWaited = true;
      } else if (action === 'surge' && owners && !hasSlot) {
        if (await this.surges.inTurn(owners, () => this.#move(tracked, signal, true), signal)) break;
        continue;
      } else if (action === 'surge' && owners) {
        hasWaited = false;
        if (!(await this.surges.release(tracked, owners, signal))) await sleep(MIN_PAUSE_MS, { signal });
      } else if (hasSlot && !surge && !hasWaited) {
        return false;
      } else if (action === 'evict') {
        if (await this.#evict(tracked, verdict, judge, signal)) break;
      } else if (action === 'wait' && workload) {
        await this.#awaitSibling(tracked, workload, signal);
      } else if (action === 'fail') {
        throw new GiveUp(
          'replacement-not-ready',
          `${podName(tracked.pod)} stays, because ${failedSurge?.message}.`,
        );
      } else if (this.deleteAt < Infinity) {
        tracked.blocked(describeDowntime(verdict));
        await sleep(JUDGE_AGAIN_MS, { signal });
      } else {
        tracked.refused(verdict, describeDowntime(verdict));
        throw new GiveUp('refused', 'the drain refuses to evict some pods.');
      }
      if (workload) this.#judge.siblings.forget(workload);
    }
    return true;
  }

  /** Resolves to false if the pod is no longer to be evicted as it is. */
  async #evict(
    tracked: TrackedPod,
    first: Verdict,
    judge: (question?: Question) => Promise<Verdict>,
    signal: AbortSignal,
  ): Promise<boolean> {
    const drain = this.#drain;
    let [verdict, judgedAt] = [first, Date.now()];
    const { noSurge } = first;
    if (noSurge && noSurge.code !== 'not-needed') tracked.goesWithoutSurge(noSurge.message);
    try {
      return await evictPod(drain, tracked, signal, async (isFinal) => {
        [verdict, judgedAt] = [await judge({ isFinal }), Date.now()];
        // A turn holds for one try.
        if (isFinal && verdict.turn && verdict.workload) this.#judge.siblings.forget(verdict.workload);
        return verdict.action === 'evict' && verdict;
      });
    } finally {
      if (tracked.removedAs && tracked.isLeaving) this.#noteEviction(tracked.pod, verdict, judgedAt);
    }
  }

  #noteEviction(pod: V1Pod, { workload, isLast, downtime, noSurge, unchecked }: Verdict, at: number): void {
    const drain = this.#drain;
    if (workload && isLast && downtime !== 'none') drain.workloads.noteOutage(workload, drain.nodeName, at);
    if (noSurge?.code === 'no-room' || noSurge?.code === 'replacement-not-ready')
      drain.journal.warn(`no surge for ${podName(pod)}: ${noSurge.message}`);
    if (unchecked) drain.journal.warn(`${podName(pod)}: ${unchecked}.`);
  }

  async #delete(tracked: TrackedPod, signal: AbortSignal): Promise<void> {
    const drain = this.#drain;
    const goesDown = await withDeadline(
      { signal, timeoutMs: JUDGE_AGAIN_MS, onTimeout: () => undefined },
      (reading) => untilAborted(this.#judge.noteDeletion(tracked.pod), reading),
    );
    try {
      await deletePod(drain, tracked, signal);
    } finally {
      if (goesDown && tracked.removedAs) drain.workloads.noteOutage(goesDown, drain.nodeName);
    }
  }

  async #awaitSibling(tracked: TrackedPod, workload: Workload, signal: AbortSignal): Promise<void> {
    const drain = this.#drain;
    const isOther = (pod: V1Pod): boolean => uidOf(pod) !== uidOf(tracked.pod);
    const hasSibling = ({ pods, holdup }: Health): boolean => {
      tracked.awaitsReplacement(holdup ?? { message: "it is its workload's last Ready pod" });
      return pods.some((pod) => isReady(pod) && isOther(pod));
    };
    await withDeadline({ signal, timeoutMs: JUDGE_AGAIN_MS, onTimeout: () => undefined }, (waiting) =>
      drain.workloads.until(workload, hasSibling, drain.caller(waiting)),
    );
    // A watch that is behind the live list must not make this spin.
    await sleep(MIN_PAUSE_MS, { signal });
  }

  /** An empty patch as a dry run, so that a missing right shows before the cordon. */
  async #checkRightToSurge(pod: V1Pod): Promise<void> {
    const { client, signal } = this.#drain;
    const patch = { type: 'merge', body: {} } as const;
    await this.#drain.retry(() =>
      client.patch(Pods, keyOf(pod), patch, { dryRun: true, signal }).catch((error: unknown) => {
        if (isForbidden(error)) throw error;
      }),
    );
  }
}
