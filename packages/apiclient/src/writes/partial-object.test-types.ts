// Never run: `tsc` fails if a call below stops compiling, or if one that is marked as an error starts to.
import {
  Deployments,
  type KubeClient,
  type KubeObject,
  LimitRanges,
  NetworkPolicies,
  type Resource,
} from '@keelson/core';
import type { V1Deployment } from '@kubernetes/client-node';
import { apply, type Children } from '../index.ts';

declare const client: KubeClient;
declare const children: Children;
declare const whole: V1Deployment;
const metadata = { namespace: 'default', name: 'web' };
const options = { fieldManager: 'test' };
const args = ['--verbose'] as const;

await apply(client, Deployments, whole, options);
await apply(client, Deployments, { metadata, spec: { replicas: 3 } }, options);
await children.apply(Deployments, {
  metadata,
  spec: { template: { spec: { containers: [{ name: 'app', args }] } } },
});
(await children.apply(Deployments, { metadata })).object satisfies V1Deployment;
export function generic<T extends KubeObject>(resource: Resource<T>, object: T): Promise<unknown> {
  return apply(client, resource, object, options);
}

// @ts-expect-error A misspelt field.
await apply(client, Deployments, { metadata, spec: { replica: 3 } }, options);
// @ts-expect-error A string for a number.
await apply(client, Deployments, { metadata, spec: { replicas: '3' } }, options);
await children.apply(Deployments, {
  metadata,
  // @ts-expect-error A misspelt field in a list entry.
  spec: { template: { spec: { containers: [{ imag: 'app' }] } } },
});
// @ts-expect-error A field of another kind.
await children.apply(Deployments, { metadata, data: { a: '1' } });
// @ts-expect-error A map for a list.
await children.apply(Deployments, { metadata: { ...metadata, finalizers: { a: 'b' } } });

// Either spelling of a renamed field goes in, and the stored type comes back.
const peers = [{ podSelector: {} }];
await children.apply(NetworkPolicies, { metadata, spec: { ingress: [{ from: peers }, { _from: peers }] } });
await children.apply(LimitRanges, {
  metadata,
  spec: { limits: [{ type: 'Container', default: { cpu: '1' } }] },
});
declare const Queues: Resource<KubeObject & { spec: { size: number } }> & {
  inputType?: { spec?: { size?: number } };
};
(await children.apply(Queues, { metadata, spec: {} })).object.spec.size satisfies number;
(await children.apply(Deployments, { metadata })).object.metadata satisfies {
  namespace: string;
  uid: string;
};
