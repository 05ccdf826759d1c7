import type { V1PersistentVolumeSpec, V1Pod, V1Volume, V1VolumeAttachment } from '@kubernetes/client-node';
import {
  createScope,
  getIfExists,
  PersistentVolumeClaims,
  PersistentVolumes,
  VolumeAttachments,
} from '@keelson/core';
import { LiveSet } from '../live/live-set.ts';
import type { Drain } from '../loop/drain.ts';
import type { Extension } from '../loop/extension.ts';
import { isFinished } from '../pods/pod-facts.ts';
import { isVolume } from './volume-names.ts';

/** A volume that a pod which stays on the node uses. */
interface KeptVolume {
  name: string | undefined;
  source: V1Volume | V1PersistentVolumeSpec;
}

/** Waits until only the volumes of pods that stay are attached to the node. */
export function waitForVolumes(drain: Drain): Extension {
  const cannotTell = (): boolean => drain.nodeDeleted || drain.isAbandoned;
  return {
    async afterwards(signal) {
      if (cannotTell()) return;
      const kept = await drain.persist(() => findKeptVolumes(drain), signal);
      const scope = createScope({ signal });
      // The server cannot select attachments by node, so all are watched and ours are kept apart.
      const here = new Map<string | undefined, V1VolumeAttachment>();
      const attachments = new LiveSet(drain.client, VolumeAttachments, {
        signal: scope.signal,
        onChange(event) {
          if (event && 'object' in event) {
            if (event.object.spec.nodeName !== drain.nodeName) return;
            if (event.type === 'deleted') here.delete(event.object.metadata?.name);
            else here.set(event.object.metadata?.name, event.object);
          }
          drain.changes.notify();
        },
      });
      try {
        await drain.changes.until(() => {
          if (cannotTell()) return true;
          if (!attachments.isSynced()) return false;
          const names = stillAttached(drain, [...here.values()], kept);
          if (names.length > 0) drain.showWait({ for: 'volumes', names });
          return names.length === 0;
        }, signal);
      } finally {
        scope.close();
      }
    },
  };
}

function stillAttached({ node }: Drain, attachments: V1VolumeAttachment[], kept: KeptVolume[]): string[] {
  const isKept = (uniqueName: string): boolean => kept.some(({ source }) => isVolume(uniqueName, source));
  const byAttachment = attachments.flatMap(({ metadata, spec: { source } }) => {
    const name = source.persistentVolumeName;
    const stays = name
      ? kept.some((volume) => volume.name === name)
      : isKept(`^${source.inlineVolumeSpec?.csi?.volumeHandle}`);
    return stays ? [] : [name ?? metadata?.name ?? ''];
  });
  const byStatus = (node?.status?.volumesAttached ?? [])
    .map(({ name }) => name)
    .filter((name) => !isKept(name));
  return [...byAttachment, ...byStatus].toSorted();
}

async function findKeptVolumes(drain: Drain): Promise<KeptVolume[]> {
  const staying = [...drain.pods.values()].filter(({ isGone, pod }) => !isGone && !isFinished(pod));
  const lookups = staying.flatMap(({ pod }) =>
    (pod.spec?.volumes ?? []).map((volume) =>
      drain.requests.run(() => resolve(drain, pod, volume), drain.signal),
    ),
  );
  return Promise.all(lookups);
}

async function resolve(drain: Drain, { metadata }: V1Pod, volume: V1Volume): Promise<KeptVolume> {
  const claimName = volume.ephemeral
    ? `${metadata?.name}-${volume.name}`
    : volume.persistentVolumeClaim?.claimName;
  const claim =
    claimName &&
    (await getIfExists(
      drain.client,
      PersistentVolumeClaims,
      { namespace: metadata?.namespace, name: claimName },
      drain,
    ));
  const name = (claim && claim.spec?.volumeName) || undefined;
  const bound =
    name === undefined ? undefined : await getIfExists(drain.client, PersistentVolumes, { name }, drain);
  return { name, source: bound?.spec ?? volume };
}
