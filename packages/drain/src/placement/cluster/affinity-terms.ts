import type { V1Pod, V1PodAffinityTerm } from '@kubernetes/client-node';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { type PodQuery, queryPods, readSelector } from './pod-query.ts';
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
  readonly #snapshot: Snapshot;
  readonly #terms = new Map<string, Term>();
  #namespacesInUse: string[] | undefined;

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  read(pod: V1Pod, kind: 'podAffinity' | 'podAntiAffinity'): Term[] {
    const home = pod.metadata?.namespace ?? '';
    return requiredTerms(pod, kind).map((term) =>
      getOrCreate(this.#terms, home + JSON.stringify(term), () => ({
        query: queryPods(this.#namespacesOf(term, home), term.labelSelector),
        topologyKey: term.topologyKey,
        isUncertain: selectsNamespacesByLabel(term) && !this.#snapshot.namespaces,
      })),
    );
  }

  #namespacesOf(term: V1PodAffinityTerm, home: string): string[] {
    const listed = term.namespaces ?? [];
    if (!term.namespaceSelector) return listed.length > 0 ? listed : [home];
    const { namespaces, pods } = this.#snapshot;
    if (!namespaces || !selectsNamespacesByLabel(term))
      return (this.#namespacesInUse ??= [...new Set(pods.map(({ metadata }) => metadata?.namespace ?? ''))]);
    const selector = readSelector(term.namespaceSelector);
    const selected = namespaces.filter(({ metadata }) => selector.matches(metadata?.labels));
    return [...listed, ...selected.map(({ metadata }) => metadata?.name ?? '')];
  }
}
