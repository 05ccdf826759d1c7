import type { V1Container, V1LabelSelector, V1PodTemplateSpec } from '@kubernetes/client-node';
import {
  DaemonSets,
  Deployments,
  groupOf,
  type KubeClient,
  type KubeObject,
  ReplicaSets,
  ReplicationControllers,
  type Resource,
  StatefulSets,
} from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { Hvpa, HvpaSpec } from './hvpa.ts';

/** What the five kinds of workload that an Hvpa can scale have in common. */
export interface Target extends KubeObject {
  spec?: {
    replicas?: number;
    selector?: V1LabelSelector | Record<string, string>;
    template?: V1PodTemplateSpec;
  };
}

export const TARGET_RESOURCES: readonly Resource<Target>[] = [
  Deployments,
  StatefulSets,
  ReplicaSets,
  DaemonSets,
  ReplicationControllers,
];

/** Any version of a kind's own group will do. A kind of the same name in another group is not that kind. */
export function targetResourceOf({ apiVersion, kind }: HvpaSpec['targetRef']): Resource<Target> | undefined {
  const resource = TARGET_RESOURCES.find((candidate) => candidate.kind === kind);
  if (!resource || !apiVersion) return resource;
  const group = groupOf(apiVersion).replace(/^extensions$/, 'apps');
  return group === groupOf(resource.apiVersion) ? resource : undefined;
}

/** Reads the Hvpa's target. */
export async function readTarget(
  client: Pick<KubeClient, 'get'>,
  { metadata, spec: { targetRef } }: Hvpa,
  signal: AbortSignal | undefined,
): Promise<{ resource: Resource<Target>; object: Target }> {
  const resource = targetResourceOf(targetRef);
  if (!resource) throw new TypeError(`An Hvpa cannot scale a ${quote(targetRef.kind)}.`);
  const key = { namespace: metadata?.namespace, name: targetRef.name };
  return { resource, object: await client.get(resource, key, { signal }) };
}

export function containersOf(target: Target): V1Container[] {
  return target.spec?.template?.spec?.containers ?? [];
}

/** The target's pod selector, unless it has none or an empty one. */
export function podSelectorOf(kind: string, target: Target): V1LabelSelector | undefined {
  const selector = target.spec?.selector;
  if (!selector || Object.keys(selector).length === 0) return undefined;
  const isFlat = kind === ReplicationControllers.kind;
  return isFlat ? { matchLabels: selector as Record<string, string> } : selector;
}
