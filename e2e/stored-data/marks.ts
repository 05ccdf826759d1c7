import type { V1Node } from '@kubernetes/client-node';

/** Everything that a drain or a run has left on the node. */
export function marksOf({ metadata, spec, status }: V1Node): string[] {
  const taints = spec?.taints?.map(({ key }) => key) ?? [];
  return [
    ...[...Object.keys({ ...metadata?.annotations, ...metadata?.labels }), ...taints].filter((key) =>
      /keelson|load-balancers/.test(key),
    ),
    ...(status?.conditions ?? []).map(({ type }) => type).filter((type) => type.startsWith('Drain')),
    ...(spec?.unschedulable ? ['unschedulable'] : []),
  ];
}
