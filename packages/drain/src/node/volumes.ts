import type { V1PersistentVolumeSpec, V1Pod, V1Volume, V1VolumeAttachment } from '@kubernetes/client-node';
import {
  getIfExists,
  isExpired,
  PersistentVolumeClaims,
  PersistentVolumes,
  VolumeAttachments,
} from '@keelson/core';
import { onAbort } from '@keelson/core/toolkit';
import type { Drain } from '../evict/drain.ts';
import { isFinished } from '../facts/pods.ts';
import { isVolume } from '../facts/volume-names.ts';

/** A volume that a pod which stays on the node uses. */
interface KeptVolume {
  name: string | undefined;
  source: V1Volume | V1PersistentVolumeSpec;
}

/** Waits until only the volumes of pods that stay are attached to the node. */
export async function untilDetached(drain: Drain, signal: AbortSignal): Promise<void> {
  const cannotTell = (): boolean => !drain.node || drain.isAbandoned;
  if (cannotTell()) return;
  const kept = await findKeptVolumes(drain, signal);
  const { journal, nodeName } = drain;
  const attachments = drain.watches.follow(VolumeAttachments, { nodeName }, signal, (event) => {
    if (event?.type === 'error' && !isExpired(event.error)) journal.noteFault(kept, event.error);
    if (event?.type === 'synced') journal.clearFault(kept);
    drain.changes.notify();
  });
  onAbort(signal, () => journal.clearFault(kept));
  await drain.until(() => {
    if (cannotTell()) return true;
    if (attachments.failure) throw attachments.failure;
    if (!attachments.isCurrent) return false;
    const names = stillAttached(drain, [...attachments.objects.values()], kept);
    if (names.length > 0) journal.showWait({ for: 'volumes', names });
    return names.length === 0;
  }, signal);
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

function findKeptVolumes(drain: Drain, signal: AbortSignal): Promise<KeptVolume[]> {
  const staying = drain.tracker.present.map(({ pod }) => pod).filter((pod) => !isFinished(pod));
  return Promise.all(
    staying.flatMap((pod) =>
      (pod.spec?.volumes ?? []).map((volume) => drain.request(() => resolve(drain, pod, volume), signal)),
    ),
  );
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
