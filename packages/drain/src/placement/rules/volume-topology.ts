import type { V1PersistentVolume, V1PersistentVolumeClaim, V1StorageClass } from '@kubernetes/client-node';
import { Quantity } from '@keelson/core';
import type { Cluster, Node } from '../cluster/cluster.ts';
import { readSelector } from '../cluster/pod-query.ts';
import { readNodeSelector } from './node-affinity.ts';
import type { Filter, Rule } from './rule.ts';

const ZONE_LABELS = ['zone', 'region'].flatMap((name) => {
  const current = `topology.kubernetes.io/${name}`;
  return [current, `failure-domain.beta.kubernetes.io/${name}`].map((key) => ({ key, current }));
});

/** Where a pod's volumes are, or can be provisioned. */
export const volumeTopology: Rule = ({ pod }, cluster) => {
  const filters = (pod.spec?.volumes ?? []).flatMap((volume): Filter[] => {
    const claim = cluster.storage.claimOf(pod, volume);
    // The replacement gets a new claim, like the present one.
    if (volume.ephemeral) return claim ? provisionable(claim, cluster) : [];
    const name = volume.persistentVolumeClaim?.claimName;
    if (name === undefined) return [];
    if (!claim) return [() => `persistentvolumeclaim "${name}" not found`];
    if (claim.metadata?.deletionTimestamp) return [() => `persistentvolumeclaim "${name}" is being deleted`];
    if (!claim.spec?.volumeName && waitsForConsumer(cluster.storage.classOf(claim)))
      return provisionable(claim, cluster);
    if (!claim.spec?.volumeName || !claim.metadata?.annotations?.['pv.kubernetes.io/bind-completed'])
      return [() => 'pod has unbound immediate PersistentVolumeClaims'];
    const bound = claim.status?.phase === 'Lost' ? undefined : cluster.storage.volumeOf(claim);
    return bound ? reachable(bound) : [() => `persistentvolumeclaim "${name}" has lost its volume`];
  });
  if (filters.length === 0) return undefined;
  return (node) => filters.find((filter) => filter(node))?.(node);
};

export function waitsForConsumer(storageClass: V1StorageClass | undefined): boolean {
  return storageClass?.volumeBindingMode === 'WaitForFirstConsumer';
}

function reachable({ metadata, spec }: V1PersistentVolume): Filter[] {
  const matches = spec?.nodeAffinity?.required && readNodeSelector(spec.nodeAffinity.required, true);
  const zones = ZONE_LABELS.flatMap((label) => {
    const values = metadata?.labels?.[label.key]?.split('__');
    return values ? { ...label, values } : [];
  });
  const isInZone = ({ labels }: Node): boolean =>
    zones.every(({ key, current, values }) => values.includes(labels[key] ?? labels[current] ?? '')) ||
    ZONE_LABELS.every(({ key }) => labels[key] === undefined);
  return [
    (node) => (!matches || matches(node) ? undefined : "didn't match PersistentVolume's node affinity"),
    (node) => (isInZone(node) ? undefined : 'no available volume zone'),
  ];
}

function provisionable(claim: V1PersistentVolumeClaim, { storage, snapshot }: Cluster): Filter[] {
  const storageClass = storage.classOf(claim);
  const topologies = storageClass?.allowedTopologies ?? [];
  const isAllowed = ({ labels }: Node): boolean =>
    topologies.length === 0 ||
    topologies.some(
      ({ matchLabelExpressions: expressions }) =>
        expressions?.length && expressions.every(({ key, values }) => values.includes(labels[key] ?? '\0')),
    );
  const filters: Filter[] = [
    (node) => (isAllowed(node) ? undefined : "didn't find available persistent volumes to bind"),
  ];
  const driver = snapshot.csiDrivers?.find(({ metadata }) => metadata?.name === storageClass?.provisioner);
  if (!driver?.spec.storageCapacity) return filters;
  const size = Quantity.parse(claim.spec?.resources?.requests?.['storage'] ?? 0);
  const largeEnough = (snapshot.capacities ?? [])
    .filter(({ storageClassName }) => storageClassName === storageClass?.metadata?.name)
    .filter(({ maximumVolumeSize, capacity }) => size.cmp(maximumVolumeSize ?? capacity ?? 0) <= 0)
    .map(({ nodeTopology }) => readSelector(nodeTopology));
  return [
    ...filters,
    ({ labels }) =>
      largeEnough.some((selector) => selector.matches(labels)) ? undefined : 'not enough free storage',
  ];
}
