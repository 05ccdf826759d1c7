import { parseSelector } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { type DrainNodesOptions, makePodDeleteStatusOkay, type PodFilter } from '@keelson/drain';

/** Wraps the options of a plan or drain. After it, `warnings` says if the selector passed over every pod. */
export function checkPodSelector(
  options: DrainNodesOptions,
  selector: string | undefined,
): { options: DrainNodesOptions; warnings: () => string[] } {
  if (selector === undefined) return { options, warnings: () => [] };
  const parsed = parseSelector(selector);
  const answers = new Set<boolean>();
  const observe: PodFilter = (pod) => {
    answers.add(parsed.matches(pod.metadata?.labels));
    return makePodDeleteStatusOkay();
  };
  const { filters = [] } = options;
  return {
    options: {
      ...options,
      filters: (defaults) => [
        observe,
        ...(typeof filters === 'function' ? filters(defaults) : [...defaults, ...filters]),
      ],
    },
    warnings: () =>
      answers.has(false) && !answers.has(true)
        ? [`--pod-selector ${quote(selector)} matches no pod on these nodes`]
        : [],
  };
}
