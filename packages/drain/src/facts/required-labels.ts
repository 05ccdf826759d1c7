import type { V1LabelSelector } from '@kubernetes/client-node';

/** Lists of labels, as `name=value`. Whatever the selector matches has one label from each list. */
export function requiredLabels(selector: V1LabelSelector | undefined): string[][] {
  return [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({ key, values: [value] })),
    ...(selector?.matchExpressions ?? []).filter(({ operator }) => operator === 'In'),
  ].map(({ key, values }) => [...new Set(values)].map((value) => `${key}=${value}`));
}
