import { defineResource, type KubeObject, type Resource } from '@keelson/core';
import type { V1CustomResourceDefinition, V1Deployment, V1PodSpec } from '@kubernetes/client-node';
import { buildPodSpec } from '../support/pod.ts';

export interface Gadget extends KubeObject {
  spec?: { size?: number; color?: string };
  status?: { conditions?: { type: string; status: string; observedGeneration?: number }[] };
}

export const Gadgets: Resource<Gadget> = defineResource({
  apiVersion: 'example.com/v1',
  kind: 'Gadget',
  plural: 'gadgets',
  namespaced: true,
});

/** Has a status subresource, and defaults `spec.color`. */
export function buildCrd(kind = 'Gadget'): V1CustomResourceDefinition {
  const plural = `${kind.toLowerCase()}s`;
  const spec = {
    type: 'object',
    properties: { size: { type: 'integer' }, color: { type: 'string', default: 'grey' } },
  };
  const status = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema: { type: 'object', properties: { spec, status } } },
        },
      ],
    },
  };
}

export function buildDeployment(
  namespace: string,
  podSpec: Partial<V1PodSpec> = {},
  app = 'web',
): V1Deployment {
  return {
    metadata: { namespace, name: 'web' },
    spec: {
      selector: { matchLabels: { app } },
      template: { metadata: { labels: { app } }, spec: buildPodSpec(podSpec) },
    },
  };
}
