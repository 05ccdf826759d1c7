import { groupOf } from '@keelson/core';
import { type Address, type ApiRequest, isBookkeeping, isWrite } from './api-request.ts';
import { ANY_NAMESPACE } from './footprint.ts';
import type { Fault, FaultKind } from './report.ts';

export const FAULT_KINDS: readonly FaultKind[] = ['crash', 'lost-reply', 'conflict', 'stale-cache'];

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
      { fault: 'lost-reply', at, effect: 'lost-reply' },
      ...(request.isGuarded ? [{ fault: 'conflict', at, effect: 'conflict' } as const] : []),
    ];
  }

  #describe({ verb, plural, name, subresource }: ApiRequest): string {
    const label = labelOf(plural, name ?? '*', this.#namespace);
    return `${verb} ${this.#isStable(label) ? label : `${plural}/*`}${subresource ? `/${subresource}` : ''}`;
  }
}

/** Every fault that could have hit one of the clean runs. */
export function planFaults(
  runs: readonly { namespace: string; requests: readonly ApiRequest[] }[],
  isStable: IsStable,
): Fault[] {
  const faults = runs.flatMap(({ namespace, requests }) => {
    const sites = new FaultSites(namespace, isStable);
    return requests.flatMap((request) => sites.next(request));
  });
  return [...new Map(faults.map(({ fault, at }) => [`${fault} ${at}`, { fault, at }])).values()];
}

function qualified({ apiVersion, plural }: Address): string {
  return [plural, groupOf(apiVersion)].filter(Boolean).join('.');
}
