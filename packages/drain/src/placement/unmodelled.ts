import type { V1Pod, V1Volume } from '@kubernetes/client-node';
import { requiredTerms, selectsNamespacesByLabel } from './cluster/affinity-terms.ts';
import type { Cluster, PodShape } from './cluster/cluster.ts';
import { readSelector } from './cluster/pod-query.ts';
import { usesStorage } from './cluster/storage.ts';
import { waitsForConsumer } from './rules/volume-topology.ts';

type DriverSpec = { preventPodSchedulingIfMissing?: boolean };

const GANG_FIELDS = ['workloadRef', 'schedulingGroup'];

/** Why the rules cannot tell where this pod goes, or `undefined` if they can. */
export function whyUnknown(shape: PodShape, cluster: Cluster): string | undefined {
  const { pod } = shape;
  const { schedulerName, schedulingGates, resourceClaims, tolerations } = pod.spec ?? {};
  if (schedulerName && schedulerName !== 'default-scheduler')
    return `the scheduler ${schedulerName} places it`;
  if (schedulingGates?.[0]) return `it starts behind the scheduling gate ${schedulingGates[0].name}`;
  if (resourceClaims?.length) return 'it claims devices through dynamic resource allocation';
  if (GANG_FIELDS.some((field) => field in (pod.spec ?? {}))) return 'it is scheduled as part of a gang';
  if (needsDeclaredFeature(pod)) return 'it needs a feature that not every node may declare';
  const operator = tolerations?.find(
    (toleration) => !/^(Exists|Equal|)$/.test(toleration.operator ?? ''),
  )?.operator;
  if (operator) return `it has a toleration with the operator ${operator}`;
  for (const volume of pod.spec?.volumes ?? []) {
    const reason = usesStorage(volume) && unknownVolume(pod, volume, cluster);
    if (reason) return reason;
  }
  return unknownAffinity(shape, cluster);
}

function needsDeclaredFeature({ spec }: V1Pod): boolean {
  const rules = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].flatMap(
    ({ restartPolicyRules }) => restartPolicyRules ?? [],
  );
  return (
    (spec?.hostNetwork === true && spec.hostUsers === false) ||
    rules.some(({ action }) => action === 'RestartAllContainers')
  );
}

function unknownAffinity(shape: PodShape, cluster: Cluster): string | undefined {
  const own = [
    ...requiredTerms(shape.pod, 'podAffinity'),
    ...requiredTerms(shape.pod, 'podAntiAffinity'),
  ].filter(selectsNamespacesByLabel);
  if (
    (own.length > 0 && !cluster.snapshot.namespaces) ||
    cluster.termsAgainst(shape).some(([term]) => term.isUncertain)
  )
    return 'namespaces could not be listed';
  // Some schedulers also try such a selector against no labels at all, and so select every namespace.
  if (own.some(({ namespaceSelector }) => readSelector(namespaceSelector).matches({})))
    return 'its affinity selects namespaces only by labels that they lack';
  return undefined;
}

function unknownVolume(pod: V1Pod, volume: V1Volume, { snapshot, storage }: Cluster): string | undefined {
  const { claims, volumes, csiNodes, attachments, storageClasses, csiDrivers, capacities } = snapshot;
  if (!claims || !volumes) return 'its volumes could not be listed';
  for (const { driver } of storage.attachablesOf(pod)) {
    if (!csiNodes || !attachments || !csiDrivers)
      return 'the drivers and attach limits of nodes could not be listed';
    const spec = csiDrivers.find(({ metadata }) => metadata?.name === driver)?.spec as DriverSpec | undefined;
    if (spec?.preventPodSchedulingIfMissing)
      return `the driver ${driver} keeps it off the nodes that lack it`;
  }
  const claim = storage.claimOf(pod, volume);
  const needsNewVolume = volume.ephemeral ?? (claim && !claim.spec?.volumeName);
  if (!needsNewVolume) return undefined;
  if (!storageClasses || !csiDrivers || !capacities)
    return 'storage classes and their capacity could not be listed';
  const storageClass = claim && storage.classOf(claim);
  if (!waitsForConsumer(storageClass))
    return volume.ephemeral && `a provisioner chooses where its new volume ${volume.name} is`;
  const mayBindExisting =
    storageClass?.provisioner === 'kubernetes.io/no-provisioner' ||
    volumes.some(({ spec }) => spec?.storageClassName === storageClass?.metadata?.name && !spec?.claimRef);
  return mayBindExisting ? `its volume ${volume.name} is bound to whichever volume is free` : undefined;
}
