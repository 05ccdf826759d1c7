import { defineResource, type KubeObject, type Resource } from '@keelson/core';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';

export const Widgets: Resource<KubeObject & { spec?: object; status?: object }> = defineResource({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  plural: 'widgets',
  namespaced: true,
});

/** A namespaced CRD in `example.com/v1` that stores any fields, with `status` and `scale`. */
export function buildCrd(kind = 'Widget'): V1CustomResourceDefinition {
  const plural = `${kind.toLowerCase()}s`;
  const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
  const schema = { openAPIV3Schema: { type: 'object', x_kubernetes_preserve_unknown_fields: true } };
  return {
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {}, scale } }],
    },
  };
}
