import type { V1Pod, V1PodAffinityTerm } from '@kubernetes/client-node';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { type Labels, type PodQuery, queryPods, readSelector, type Scope } from './pod-query.ts';
import type { Snapshot } from './snapshot.ts';

/** A required term of pod affinity or anti-affinity. Equal terms are one object. */
export interface Term {
  readonly query: PodQuery;
  readonly topologyKey: string;
  /** It selects namespaces by labels that could not be read, so it is taken to select all of them. */
  readonly isUncertain: boolean;
}

export function requiredTerms(pod: V1Pod, kind: 'podAffinity' | 'podAntiAffinity'): V1PodAffinityTerm[] {
  return pod.spec?.affinity?.[kind]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
}

export function selectsNamespacesByLabel({ namespaceSelector }: V1PodAffinityTerm): boolean {
  const { matchLabels, matchExpressions } = namespaceSelector ?? {};
  return Object.keys(matchLabels ?? {}).length + (matchExpressions?.length ?? 0) > 0;
}

/** Reads terms, and resolves their namespaces. */
export class TermReader {
  readonly #namespaceLabels: Map<string | undefined, Labels | undefined> | undefined;
  readonly #terms = new Map<string, Term>();

  constructor({ namespaces }: Snapshot) {
    this.#namespaceLabels =
      namespaces && new Map(namespaces.map(({ metadata }) => [metadata?.name, metadata?.labels]));
  }

  read(pod: V1Pod, kind: 'podAffinity' | 'podAntiAffinity'): Term[] {
    const home = pod.metadata?.namespace ?? '';
    return requiredTerms(pod, kind).map((term) =>
      getOrCreate(this.#terms, home + JSON.stringify(term), () => ({
        query: queryPods(this.#namespacesOf(term, home), term.labelSelector),
        topologyKey: term.topologyKey,
        isUncertain: selectsNamespacesByLabel(term) && !this.#namespaceLabels,
      })),
    );
  }

  #namespacesOf(term: V1PodAffinityTerm, home: string): Scope {
    const listed = term.namespaces ?? [];
    if (!term.namespaceSelector) return listed.length > 0 ? listed : [home];
    const labels = this.#namespaceLabels;
    if (!labels || !selectsNamespacesByLabel(term)) return { key: 'all', has: () => true };
    const selector = readSelector(term.namespaceSelector);
    return {
      key: JSON.stringify([listed, term.namespaceSelector]),
      has: (name) => listed.includes(name) || selector.matches(labels.get(name)),
    };
  }
}
