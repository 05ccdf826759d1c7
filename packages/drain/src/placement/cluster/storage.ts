import type {
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1Pod,
  V1StorageClass,
  V1Volume,
} from '@kubernetes/client-node';
import { formatKey, keyOf, type KubeObject } from '@keelson/core';
import { groupBy } from '../../facts/group-by.ts';
import type { Snapshot } from './snapshot.ts';

/** A volume that counts against a CSI driver's attach limit. */
export interface Attachable {
  driver: string;
  /** Absent for a volume that belongs to one pod alone. */
  handle?: string | undefined;
}

type DiskSource = V1Volume | NonNullable<V1PersistentVolume['spec']>;

const MIGRATED: [driver: string, handleOf: (source: DiskSource) => string | undefined][] = [
  ['ebs.csi.aws.com', (source) => source.awsElasticBlockStore?.volumeID],
  ['pd.csi.storage.gke.io', (source) => source.gcePersistentDisk?.pdName],
  ['disk.csi.azure.com', (source) => source.azureDisk?.diskURI],
  ['cinder.csi.openstack.org', (source) => source.cinder?.volumeID],
  ['pxd.portworx.com', (source) => source.portworxVolume?.volumeID],
];

export function usesStorage(volume: V1Volume): boolean {
  return Boolean(volume.persistentVolumeClaim ?? volume.ephemeral ?? migrated(volume));
}

/** The claims that a pod names, as `namespace/name`. */
export function claimKeysOf({ metadata, spec }: V1Pod): string[] {
  return (spec?.volumes ?? []).flatMap(({ persistentVolumeClaim: claim }) =>
    claim ? `${metadata?.namespace}/${claim.claimName}` : [],
  );
}

/** Claims, volumes and attach limits, by name. */
export class Storage {
  readonly #claims: Map<string, V1PersistentVolumeClaim>;
  readonly #volumes: Map<string, V1PersistentVolume>;
  readonly #classes: Map<string, V1StorageClass>;
  readonly #limits = new Map<string, number>();
  readonly #attachables = new WeakMap<V1Pod, Attachable[]>();
  readonly #strays: Map<string, { attachable: Attachable }[]>;

  constructor({ pods, claims, volumes, storageClasses, csiNodes = [], attachments = [] }: Snapshot) {
    this.#claims = byKey(claims);
    this.#volumes = byKey(volumes);
    this.#classes = byKey(storageClasses);
    for (const { metadata, spec } of csiNodes) {
      for (const { name, allocatable } of spec.drivers ?? [])
        if (allocatable?.count !== undefined)
          this.#limits.set(`${metadata?.name} ${name}`, allocatable.count);
    }
    const inUse = new Set<string>();
    for (const pod of attachments.length > 0 ? pods : []) {
      for (const volume of pod.spec?.volumes ?? [])
        inUse.add(`${pod.spec?.nodeName} ${this.claimOf(pod, volume)?.spec?.volumeName}`);
    }
    const strays = attachments.flatMap(({ spec: { nodeName, attacher, source } }) => {
      const handle = this.#volumes.get(source.persistentVolumeName ?? '')?.spec?.csi?.volumeHandle;
      if (!handle || inUse.has(`${nodeName} ${source.persistentVolumeName}`)) return [];
      return { nodeName, attachable: { driver: attacher, handle } };
    });
    this.#strays = groupBy(strays, ({ nodeName }) => nodeName);
  }

  /** For a generic ephemeral volume, the claim that the pod has now. */
  claimOf({ metadata }: V1Pod, volume: V1Volume): V1PersistentVolumeClaim | undefined {
    const name = volume.ephemeral
      ? `${metadata?.name}-${volume.name}`
      : volume.persistentVolumeClaim?.claimName;
    return name === undefined ? undefined : this.#claims.get(`${metadata?.namespace}/${name}`);
  }

  volumeOf(claim: V1PersistentVolumeClaim): V1PersistentVolume | undefined {
    return this.#volumes.get(claim.spec?.volumeName ?? '');
  }

  classOf(claim: V1PersistentVolumeClaim): V1StorageClass | undefined {
    return this.#classes.get(claim.spec?.storageClassName ?? '');
  }

  attachLimit(nodeName: string, driver: string): number | undefined {
    return this.#limits.get(`${nodeName} ${driver}`);
  }

  /** Volumes that are attached to a node although none of its pods uses them. */
  strayAttachments(nodeName: string): Attachable[] {
    return (this.#strays.get(nodeName) ?? []).map(({ attachable }) => attachable);
  }

  attachablesOf(pod: V1Pod): Attachable[] {
    let attachables = this.#attachables.get(pod);
    if (!attachables) {
      attachables = (pod.spec?.volumes ?? []).flatMap((volume) => this.#attachable(pod, volume) ?? []);
      this.#attachables.set(pod, attachables);
    }
    return attachables;
  }

  #attachable(pod: V1Pod, volume: V1Volume): Attachable | undefined {
    const claim = this.claimOf(pod, volume);
    if (!claim) return migrated(volume);
    const source = this.volumeOf(claim)?.spec;
    const provisioner = this.classOf(claim)?.provisioner;
    let attachable: Attachable | undefined;
    if (source?.csi) attachable = { driver: source.csi.driver, handle: source.csi.volumeHandle };
    else if (source) attachable = migrated(source);
    else if (provisioner) attachable = { driver: provisioner, handle: formatKey(keyOf(claim)) };
    return attachable && volume.ephemeral ? { driver: attachable.driver } : attachable;
  }
}

function migrated(source: DiskSource): Attachable | undefined {
  for (const [driver, handleOf] of MIGRATED) {
    const handle = handleOf(source);
    if (handle) return { driver, handle };
  }
  return undefined;
}

function byKey<T extends KubeObject>(objects: readonly T[] = []): Map<string, T> {
  return new Map(objects.map((object) => [formatKey(keyOf(object)), object]));
}
