// Never run: `tsc` fails if a call below stops compiling, or if one that is marked as an error starts to.
import type { V1JSONSchemaProps } from '@kubernetes/client-node';
import type { KubeClient } from '../client/kube-client.ts';
import { Leases, LimitRanges, NetworkPolicies, type Nodes, Pods } from './built-in-resources.ts';
import type { ObjectInput } from './object-input.ts';
import { defineResource, type ResourceKey } from './resource.ts';

declare const client: KubeClient;
const metadata = { namespace: 'default', name: 'web' };
const podSelector = {};

await client.update(Leases, { metadata, spec: { renewTime: '2024-01-02T03:04:05.000000Z' } });
await client.update(Leases, { metadata, spec: { renewTime: new Date() } });
await client.create(NetworkPolicies, {
  metadata,
  spec: { podSelector, ingress: [{ from: [] }, { _from: [] }] },
});
await client.create(LimitRanges, {
  metadata,
  spec: { limits: [{ type: 'Container', default: { cpu: 1 } }] },
});
(await client.create(Pods, { metadata })).metadata?.creationTimestamp satisfies Date | undefined;
({
  $ref: '',
  enum: [],
  'x-kubernetes-list-type': 'map',
  x_kubernetes_map_type: '',
}) satisfies ObjectInput<V1JSONSchemaProps>;

// @ts-expect-error A number for a time.
await client.update(Leases, { metadata, spec: { renewTime: 0 } });
// @ts-expect-error A number for a label.
await client.create(Pods, { metadata: { ...metadata, labels: { size: 1 } } });
// @ts-expect-error A required field is left out.
await client.create(Pods, { metadata, spec: {} });
// @ts-expect-error A misspelt field.
await client.create(NetworkPolicies, { metadata, spec: { podSelector, ingress: [{ form: [] }] } });

export const Widgets: { namespaced: true } = defineResource({
  apiVersion: 'a.b/v1',
  kind: 'Widget',
  plural: 'widgets',
  namespaced: true,
});
({ name: 'a' }) satisfies ResourceKey<typeof Nodes>;
// @ts-expect-error A pod's key has a namespace.
({ name: 'a' }) satisfies ResourceKey<typeof Pods>;
