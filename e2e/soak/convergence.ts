import { Deployments, findCondition, getControllerOf, Nodes, Pods } from '@keelson/core';
import { getDrainStatus } from '@keelson/drain';
import { isReady } from './checks.ts';
import { CloneSets, Maintenances, type World } from './world.ts';

/** Each way in which the cluster is not yet what its objects ask for. */
export async function findUnsettled({ client, maintained }: World): Promise<string[]> {
  const [pods, nodes, sets, deployments, maintenances] = await Promise.all([
    client.list(Pods),
    client.list(Nodes),
    client.list(CloneSets),
    client.list(Deployments),
    client.list(Maintenances),
  ]);
  const problems: (string | false)[] = pods.items.flatMap((pod) => {
    const { metadata, spec, status } = pod;
    const subject = `pod ${metadata?.name} on ${spec?.nodeName ?? 'no node'}`;
    const state = metadata?.deletionTimestamp ? 'terminating' : status?.phase;
    return [
      !isReady(pod) && `${subject} is unready (${state})`,
      !getControllerOf(pod) && `${subject} is an orphan`,
    ];
  });
  for (const { metadata: { name = '' } = {}, spec } of nodes.items) {
    const isUnavailable = maintained.has(name);
    const maintenance = maintenances.items.find(({ metadata }) => metadata?.name === name);
    const isTainted = spec?.taints?.some(({ key }) => key.endsWith('/maintenance')) ?? false;
    problems.push(
      (Boolean(spec?.unschedulable) !== isUnavailable || isTainted !== isUnavailable) &&
        `the cordon or taint of ${name} is wrong`,
      (isUnavailable
        ? findCondition(maintenance ?? {}, 'Drained')?.status !== 'True'
        : maintenance !== undefined) && `the maintenance of ${name} is not done`,
      isUnavailable && pods.items.some((pod) => pod.spec?.nodeName === name) && `${name} still has pods`,
    );
  }
  for (const { metadata, spec, status } of sets.items) {
    const owned = pods.items.filter((pod) => getControllerOf(pod)?.uid === metadata?.uid).length;
    const counts = [owned, status?.replicas, status?.readyReplicas, status?.updatedReplicas];
    const isSettled =
      status?.observedGeneration === metadata?.generation && counts.every((count) => count === spec.replicas);
    problems.push(
      !isSettled && `CloneSet ${metadata?.name} wants ${spec.replicas} and has ${counts.join('/')}`,
    );
  }
  problems.push(
    ...deployments.items.map(
      ({ metadata, spec, status }) =>
        status?.readyReplicas !== spec?.replicas && `Deployment ${metadata?.name} is short`,
    ),
  );
  const { runs, surges } = await getDrainStatus(client);
  problems.push(
    surges.length > 0 && 'a surge is unfinished',
    runs.some(({ pending, active }) => pending.length + active.length > 0) && 'a roll left its marks',
  );
  return problems.filter((problem) => problem !== false);
}
