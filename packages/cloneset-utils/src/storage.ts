import { cloneObject, getControllerOf } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import type { CloneSet } from './clone-set.ts';

/** The label that ties a pod to its claims. Set it on the pod before you ask for them. */
export const INSTANCE_ID_LABEL = 'apps.kruise.io/cloneset-instance-id';

/**
 * The claims that a pod needs, by template name. Each is a copy of its template, named `<template>-<set>-<instance id>`,
 * in the set's namespace, with the selector's `matchLabels`, the instance id and the pod's controller reference.
 * Throws a `TypeError` if there is a template and the pod has no instance id.
 */
export function getPersistentVolumeClaims(
  cloneSet: CloneSet,
  pod: V1Pod,
): Map<string, V1PersistentVolumeClaim> {
  const id = pod.metadata?.labels?.[INSTANCE_ID_LABEL] ?? '';
  const controller = getControllerOf(pod);
  const claims = new Map<string, V1PersistentVolumeClaim>();
  for (const template of cloneSet.spec?.volumeClaimTemplates ?? []) {
    if (!id) {
      throw new TypeError(
        `A pod of ${quote(cloneSet.metadata?.name)} has no instance id, so it would share its claims with other pods. Set its label ${INSTANCE_ID_LABEL} first.`,
      );
    }
    const claim = cloneObject(template);
    const metadata = (claim.metadata ??= {});
    claims.set(metadata.name ?? '', claim);
    metadata.name = `${metadata.name ?? ''}-${cloneSet.metadata?.name ?? ''}-${id}`;
    metadata.labels = {
      ...metadata.labels,
      ...cloneSet.spec?.selector?.matchLabels,
      [INSTANCE_ID_LABEL]: id,
    };
    if (cloneSet.metadata?.namespace) metadata.namespace = cloneSet.metadata.namespace;
    else delete metadata.namespace;
    if (controller) metadata.ownerReferences = [...(metadata.ownerReferences ?? []), { ...controller }];
  }
  return claims;
}

/**
 * Edits the pod to have a volume for each of its claims, sorted by name, in place of any volume with that name.
 *
 * @example
 * for (const claim of getPersistentVolumeClaims(cloneSet, pod).values()) {
 *   await client.create(PersistentVolumeClaims, claim);
 * }
 * updateStorage(cloneSet, pod);
 * await client.create(Pods, pod);
 */
export function updateStorage(cloneSet: CloneSet, pod: V1Pod): void {
  const claims = getPersistentVolumeClaims(cloneSet, pod);
  const claimVolumes = [...claims.keys()].sort().map((name) => ({
    name,
    persistentVolumeClaim: { claimName: claims.get(name)?.metadata?.name ?? '' },
  }));
  const spec = (pod.spec ??= { containers: [] });
  spec.volumes = [...claimVolumes, ...(spec.volumes ?? []).filter(({ name }) => !claims.has(name))];
}
