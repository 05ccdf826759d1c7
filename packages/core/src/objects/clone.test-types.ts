// Compiled by the type check, never run.
import type { V1Pod } from '@kubernetes/client-node';
import type { Quantity } from '../quantity/quantity.ts';
import { cloneObject } from './clone.ts';
import type { KubeObject } from './kube-object.ts';

interface Cached {
  readonly spec: { readonly size: Quantity; readonly at: Date; readonly ports: { readonly port: number }[] };
}

export function edit(cached: Cached): Cached {
  // @ts-expect-error The original stays read-only.
  cached.spec.at = new Date();
  const copy = cloneObject(cached);
  copy.spec.at = new Date();
  for (const entry of copy.spec.ports) entry.port = copy.spec.at.getTime();
  // @ts-expect-error A field keeps its type.
  copy.spec.size = 1;
  return copy;
}

export function keepGenericType<T extends KubeObject>(object: T): T[] {
  const copies = [cloneObject(object)];
  copies.push(object);
  return copies;
}

export function keepModelType(pod: V1Pod): V1Pod[] {
  return [cloneObject(pod), pod, ...[pod].map(cloneObject)];
}
