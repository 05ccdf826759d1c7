import type { V1PersistentVolumeSpec, V1Volume } from '@kubernetes/client-node';

/** A node lists a volume under a name that its plugin makes from the volume's own identifier. */
export function isVolume(uniqueName: string, source: V1Volume | V1PersistentVolumeSpec): boolean {
  const { csi, awsElasticBlockStore, gcePersistentDisk, azureDisk, cinder, vsphereVolume, iscsi, fc } =
    source;
  if (csi && 'volumeHandle' in csi)
    return uniqueName === `kubernetes.io/csi/${csi.driver}^${csi.volumeHandle}`;
  if (iscsi) return uniqueName.endsWith(`:${iscsi.iqn}:${iscsi.lun}`);
  if (fc) return [...(fc.targetWWNs ?? []), ...(fc.wwids ?? [])].some((id) => uniqueName.includes(id));
  const id =
    awsElasticBlockStore?.volumeID ??
    gcePersistentDisk?.pdName ??
    azureDisk?.diskURI ??
    cinder?.volumeID ??
    vsphereVolume?.volumePath;
  return id !== undefined && uniqueName.split(/[/^]/).at(-1) === id.split('/').at(-1);
}
