import type { V1Volume } from '@kubernetes/client-node';
import { formatKey, keyOf } from '@keelson/core';
import type { Rule } from './rule.ts';

export const readWriteOncePod: Rule = ({ pod, claims }, cluster) => {
  if (claims.length === 0) return undefined;
  const isTaken = pod.spec?.volumes?.some((volume) => {
    const claim = volume.persistentVolumeClaim && cluster.storage.claimOf(pod, volume);
    return (
      claim?.spec?.accessModes?.includes('ReadWriteOncePod') && cluster.isClaimInUse(formatKey(keyOf(claim)))
    );
  });
  return isTaken ? () => 'another pod uses its ReadWriteOncePod claim' : undefined;
};

export const inlineDisks: Rule = ({ pod }) => {
  const disks = (pod.spec?.volumes ?? []).filter(
    (volume) => volume.awsElasticBlockStore ?? volume.gcePersistentDisk ?? volume.iscsi ?? volume.rbd,
  );
  if (disks.length === 0) return undefined;
  return ({ residents }) =>
    [...residents].some((resident) =>
      resident.pod.spec?.volumes?.some((taken) => disks.some((disk) => conflict(disk, taken))),
    )
      ? 'no available disk'
      : undefined;
};

function conflict(a: V1Volume, b: V1Volume): boolean {
  if (a.awsElasticBlockStore) return a.awsElasticBlockStore.volumeID === b.awsElasticBlockStore?.volumeID;
  const isReadOnly = (volume: V1Volume): unknown =>
    (volume.gcePersistentDisk ?? volume.iscsi ?? volume.rbd)?.readOnly;
  if (isReadOnly(a) && isReadOnly(b)) return false;
  if (a.gcePersistentDisk) return a.gcePersistentDisk.pdName === b.gcePersistentDisk?.pdName;
  if (a.iscsi) return a.iscsi.iqn === b.iscsi?.iqn;
  const sharesMonitor = a.rbd?.monitors.some((monitor) => b.rbd?.monitors.includes(monitor)) ?? false;
  return sharesMonitor && a.rbd?.pool === b.rbd?.pool && a.rbd?.image === b.rbd?.image;
}
