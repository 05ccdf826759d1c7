import { groupOf } from '@keelson/core';
import { type Address, type ApiRequest, isBookkeeping, isWrite } from './api-request.ts';
import type { Baseline, Recording } from './baseline.ts';
import { ANY_NAMESPACE } from './footprint.ts';
import type { Fault, FaultKind } from './report.ts';

export const FAULT_KINDS: readonly FaultKind[] = [
  'crash',
  'lost-reply',
  'conflict',
  'stale-cache',
  'missed-step',
];

/** What happens to one request. */
export type Effect = 'crash-before' | 'crash-after' | 'lost-reply' | 'conflict' | 'stale-cache';

/** Whether a name such as `configmaps/web` was the same in all clean runs. */
export type IsStable = (label: string) => boolean;

export function labelOf(plural: string, name: string, namespace: string): string {
  return `${plural}/${name.replaceAll(namespace, ANY_NAMESPACE)}`;
}

/** Says which faults could hit each request of one run, in words that mean the same in the next run. */
export class FaultSites {
  readonly #namespace: string;
  readonly #isStable: IsStable;
  readonly #seen = new Map<string, number>();

  constructor(namespace: string, isStable: IsStable) {
    this.#namespace = namespace;
    this.#isStable = isStable;
  }

  /** Call it once for each request, in order. */
  next(request: ApiRequest): (Fault & { effect: Effect })[] {
    if (request.verb === 'watch' && !isBookkeeping(request)) {
      return [{ fault: 'stale-cache', at: `watch ${qualified(request)}`, effect: 'stale-cache' }];
    }
    if (!isWrite(request)) return [];
    const write = this.#describe(request);
    const count = (this.#seen.get(write) ?? 0) + 1;
    this.#seen.set(write, count);
    const at = count === 1 ? write : `${write} #${count}`;
    return [
      { fault: 'crash', at: `before ${at}`, effect: 'crash-before' },
      { fault: 'crash', at: `after ${at}`, effect: 'crash-after' },
      { fault: 'missed-step', at: `before ${at}`, effect: 'crash-before' },
      { fault: 'missed-step', at: `after ${at}`, effect: 'crash-after' },
      { fault: 'lost-reply', at, effect: 'lost-reply' },
      ...(request.isGuarded ? [{ fault: 'conflict', at, effect: 'conflict' } as const] : []),
    ];
  }

  #describe({ verb, plural, name, subresource }: ApiRequest): string {
    const label = labelOf(plural, name ?? '*', this.#namespace);
    return `${verb} ${this.#isStable(label) ? label : `${plural}/*`}${subresource ? `/${subresource}` : ''}`;
  }
}

/** Where the operator goes down as a call of `settled()` returns. `step` counts them from 0. */
export function afterSettled(step: number): string {
  return `after call ${step + 1} of settled()`;
}

export interface PlannedFault {
  readonly fault: Fault;
  /** Some clean run did without the request, so a run with the fault may too. */
  readonly isOccasional: boolean;
}

/** Every fault that could have hit one of the clean runs. */
export function planFaults(baseline: Baseline): PlannedFault[] {
  const found = new Map<string, { fault: Fault; runs: Set<Recording> }>();
  for (const run of baseline.runs) {
    for (const { fault, at } of faultsOf(run, baseline)) {
      const entry = found.get(`${fault} ${at}`) ?? { fault: { fault, at }, runs: new Set() };
      found.set(`${fault} ${at}`, entry);
      entry.runs.add(run);
    }
  }
  return Array.from(found.values(), ({ fault, runs }) => ({
    fault,
    isOccasional: runs.size < baseline.runs.length,
  }));
}

function faultsOf({ namespace, requests, checkpoints }: Recording, baseline: Baseline): Fault[] {
  const sites = new FaultSites(namespace, baseline.isStable);
  const atRequests = requests.flatMap((request) => {
    const isBeforeDeletes = baseline.deletesIn(request.step + 1, namespace).length > 0;
    return sites.next(request).filter(({ fault }) => fault !== 'missed-step' || isBeforeDeletes);
  });
  const betweenSteps = checkpoints
    .slice(1)
    .map((_, step): Fault => ({ fault: 'missed-step', at: afterSettled(step) }));
  return [...atRequests, ...betweenSteps];
}

function qualified({ apiVersion, plural }: Address): string {
  return [plural, groupOf(apiVersion)].filter(Boolean).join('.');
}
