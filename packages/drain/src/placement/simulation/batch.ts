import { podName } from '../../facts/pods.ts';
import type { Node } from '../cluster/cluster.ts';
import type { Fit } from '../fit.ts';
import type { Placement } from '../placement.ts';
import type { BestCase } from './best-case.ts';
import type { Move } from './scenario.ts';
import type { Departure, Trial } from './trial.ts';

const MAX_NAMED_VICTIMS = 3;

/** Interchangeable pods that leave in one wave. Which of them gets a node is chance, so only their numbers are kept. */
export class Batch {
  readonly moves: Move[] = [];
  /** Why a surge cannot start, for each pod of which that is certain. */
  readonly impossibleSurges: Map<Move, string[]> = new Map();
  readonly #fit: Fit;
  #mostPending = 0;
  #fewestPending = Infinity;
  #mostPendingOrPreempting = 0;
  #certainlyPending = 0;
  #wantedSurge = false;
  #hasSurged = false;
  #mayReturn = false;
  #reasons: string[] | undefined;
  #victims: string[] | undefined;

  constructor(fit: Fit) {
    this.#fit = fit;
  }

  /** Whether something failed in every trial, and may be certain to. */
  get failsEveryTrial(): boolean {
    return this.#fewestPending > 0 || (this.#wantedSurge && !this.#hasSurged);
  }

  record(departures: readonly Departure[], trial: Trial): void {
    const pending = departures.filter(({ isPlaced }) => !isPlaced);
    const preempting = departures.filter(({ isPlaced, victims }) => isPlaced && victims.length > 0);
    if (pending[0] && (!this.#reasons || pending.length > this.#mostPending)) {
      const refusal = trial.refusalOf(pending[0]);
      this.#reasons = refusal ? [refusal] : this.#fit.explain();
    }
    if (preempting[0])
      this.#victims ??= preempting.flatMap(({ victims }) => victims.map(({ pod }) => podName(pod)));
    this.#mostPending = Math.max(this.#mostPending, pending.length);
    this.#fewestPending = Math.min(this.#fewestPending, pending.length);
    this.#mostPendingOrPreempting = Math.max(
      this.#mostPendingOrPreempting,
      pending.length + preempting.length,
    );
    this.#wantedSurge ||= departures.some(({ surge }) => surge);
    this.#hasSurged ||= departures.some(({ surge, isPlaced }) => surge === 'wanted' && isPlaced);
  }

  /** A failed trial proves nothing, so see what fails even in the best case. */
  bound(departures: readonly Departure[], best: BestCase, out: ReadonlySet<Node>): void {
    for (const departure of this.#hasSurged ? [] : departures) {
      const reasons = departure.surge && best.whyNoSurge(departure);
      if (reasons) this.impossibleSurges.set(departure.move, reasons);
    }
    if (this.#fewestPending === 0) return;
    const surges = departures.some(({ surge, move }) => surge && !this.impossibleSurges.has(move));
    const nodes = best.nodesFor(this.#fit, this.moves.length, surges);
    this.#mayReturn = nodes?.some((node) => out.has(node)) ?? false;
    this.#certainlyPending = Math.min(this.#fewestPending, this.moves.length - (nodes?.length ?? Infinity));
  }

  /** The pods that leave last get the worst answers. */
  placementOf(index: number, home: Node | undefined): Placement {
    const fromEnd = this.moves.length - index;
    const reasons = [...(this.#reasons ?? [])];
    const stuck = (): Placement['result'] => (home && this.#fit.isPinnedTo(home) ? 'pinned' : 'nowhere');
    if (fromEnd <= this.#certainlyPending) return { result: stuck(), reasons };
    if (fromEnd <= this.#mostPending && this.#mayReturn)
      return {
        result: 'unknown',
        reasons: ['it tolerates the cordon, and may come back to its node', ...reasons],
      };
    if (fromEnd <= this.#mostPending) return { result: 'tight', reasons };
    if (fromEnd > this.#mostPendingOrPreempting) return { result: 'fits', reasons: [] };
    const victims = this.#victims ?? [];
    const more = victims.length > MAX_NAMED_VICTIMS ? ` and ${victims.length - MAX_NAMED_VICTIMS} more` : '';
    return {
      result: 'preempts',
      reasons: [
        `the scheduler may preempt pods such as ${victims.slice(0, MAX_NAMED_VICTIMS).join(', ')}${more}`,
      ],
    };
  }
}
