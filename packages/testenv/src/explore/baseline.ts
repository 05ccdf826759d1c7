import { isDeepStrictEqual } from 'node:util';
import type { Address, ApiRequest } from './api-request.ts';
import { Expectation } from './expectation.ts';
import { labelOf } from './fault-plan.ts';
import { moveAddress } from './footprint.ts';
import type { Snapshot } from './snapshot.ts';
import { stateOf } from './state.ts';

/** A moment at which the operator was quiet: one for each `settled()`, and one after the scenario. */
export interface Checkpoint {
  /** What the operator had written to by then. */
  readonly addresses: readonly Address[];
  readonly snapshot: Snapshot;
  /** A reconcile still threw. The scenario may have meant it to. */
  readonly isFailing: boolean;
}

export interface ScenarioWrite extends ApiRequest {
  readonly propagationPolicy?: string | undefined;
}

export interface Recording {
  readonly namespace: string;
  /** The operator's writes and watches, in order. */
  readonly requests: readonly (ApiRequest & { step: number })[];
  /** The scenario's writes. `step` counts the calls of `settled()` that had returned. */
  readonly writes: readonly (ScenarioWrite & { step: number })[];
  readonly checkpoints: readonly Checkpoint[];
  /** The longest silence after which the operator went on by itself. */
  readonly pauseMs: number;
}

/** What the clean runs agree on. */
export class Baseline {
  readonly runs: readonly Recording[];
  readonly #stable: ReadonlySet<string>;
  readonly #expectations: readonly Expectation[];

  constructor(runs: readonly Recording[]) {
    const counts = runs.map(({ checkpoints }) => checkpoints.length - 1);
    if (new Set(counts).size > 1) {
      throw new Error(
        `The scenario must call settled() the same number of times in each run, but its clean runs made ${counts.join(' and ')} calls. ` +
          'To wait for a condition, use waitFor.',
      );
    }
    this.runs = runs;
    const [first = [], ...others] = runs.map(labelsIn);
    this.#stable = new Set([...first].filter((label) => others.every((labels) => labels.has(label))));
    this.#expectations = (runs[0]?.checkpoints ?? []).map(
      (_, step) =>
        new Expectation(
          runs
            .flatMap((run) => run.checkpoints[step] ?? [])
            .map(({ snapshot }) => stateOf(snapshot, this.isStable)),
        ),
    );
  }

  readonly isStable = (label: string): boolean => this.#stable.has(label);

  get ignored(): string[] {
    return [...new Set(this.#expectations.flatMap(({ ignored }) => ignored))].sort();
  }

  get pauseMs(): number {
    return Math.max(0, ...this.runs.map(({ pauseMs }) => pauseMs));
  }

  get canFail(): boolean {
    return this.#expectations.some(({ canFail }) => canFail);
  }

  /** What another run must read at a step, so that its snapshot covers the same objects. -1 is the last step. */
  addressesAt(step: number, namespace: string): Address[] | undefined {
    const [first] = this.runs;
    return first?.checkpoints
      .at(step)
      ?.addresses.map((address) => moveAddress(address, first.namespace, namespace));
  }

  isFailingAt(step: number): boolean {
    return this.runs.some(({ checkpoints }) => checkpoints.at(step)?.isFailing);
  }

  /** What another run deletes in this step. Nothing unless the step only deletes, and the same in each run. */
  deletesIn(step: number, namespace: string): ScenarioWrite[] {
    const [first = [], ...others] = this.runs.map((run) =>
      run.writes
        .filter((write) => write.step === step)
        .map((write) => ({ ...write, ...moveAddress(write, run.namespace, namespace) })),
    );
    const isRepeatable = others.every((writes) => isDeepStrictEqual(writes, first));
    return isRepeatable && first.every(({ verb }) => verb === 'delete') ? first : [];
  }

  differencesAt(step: number, snapshot: Snapshot, { onlyLeaks }: { onlyLeaks?: boolean } = {}): string[] {
    const expectation = this.#expectations.at(step);
    if (!expectation) return ['The scenario called settled() more often than in the clean runs.'];
    const state = stateOf(snapshot, this.isStable);
    return onlyLeaks ? expectation.findLeaks(state) : expectation.compare(state);
  }
}

function labelsIn({ namespace, requests, checkpoints }: Recording): Set<string> {
  const objects = checkpoints.flatMap(({ snapshot }) => snapshot.objects);
  return new Set([
    ...objects.map(({ plural, object }) => labelOf(plural, object.metadata?.name ?? '', namespace)),
    ...requests.flatMap(({ plural, name }) => (name ? labelOf(plural, name, namespace) : [])),
  ]);
}
