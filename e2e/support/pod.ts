import type { V1ObjectMeta, V1Pod, V1PodSpec } from '@kubernetes/client-node';

export interface PodParts extends V1ObjectMeta {
  nodeName?: string;
  spec?: Partial<V1PodSpec>;
}

/** The smallest pod that the server accepts. All but `nodeName` and `spec` goes into its metadata. */
export function buildPod({ nodeName, spec, ...metadata }: PodParts): V1Pod {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: buildPodSpec({ ...(nodeName && { nodeName }), ...spec }),
  };
}

/** For the template of a workload. */
export function buildPodSpec(spec: Partial<V1PodSpec> = {}): V1PodSpec {
  return { containers: [{ name: 'app', image: 'app' }], ...spec };
}
