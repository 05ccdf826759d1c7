// All state is in the cluster, so any replica can carry on where another stopped.
import { formatKey, getIfExists, keyOf, type KubeClient, Nodes } from '@keelson/core';
import { type DrainEvent, drainStep, planDrain, uncordonNode } from '@keelson/drain';
import { addOrUpdateTaintOnNode, removeTaintOffNode } from '@keelson/nodeops';
import type { ObjectContext, ObjectOutcome } from '@keelson/runtime';
import type { NodeMaintenance } from './node-maintenance.ts';
import { type Progress, progressOfPlan, progressOfStep } from './progress.ts';

const TAINT = { key: 'examples.keelson.dev/maintenance', effect: 'NoSchedule' };

// Pods and budgets are not watched, so a blocked drain is planned again after this long.
const REPLAN_MS = 10_000;

export async function takeNode(
  client: KubeClient,
  maintenance: NodeMaintenance,
  context: ObjectContext,
): Promise<ObjectOutcome<NodeMaintenance>> {
  const { signal } = context;
  const { name } = keyOf(maintenance);
  const { force, deleteEmptyDirData } = maintenance.spec ?? {};
  const options = { force, deleteEmptyDirData, ignoreMissing: true, signal };

  const node = await getIfExists(client, Nodes, { name }, { signal });
  if (node && !node.spec?.taints?.some(({ key }) => key === TAINT.key)) {
    // Planning writes nothing, so a drain that cannot finish is never begun.
    const plan = await planDrain(client, name, options);
    const progress = progressOfPlan(plan);
    if (plan.verdict === 'blocked') return outcomeOf(progress, REPLAN_MS);
    await addOrUpdateTaintOnNode(client, name, TAINT, { signal });
    if (progress.remainingPods > 0) return outcomeOf(progress, 0);
  }

  // A drain can take hours, so it runs in short steps. Between them, the operator notices an edit or a delete.
  const step = await drainStep(client, name, {
    ...options,
    onProgress: (event) => recordPod(event, context),
  });
  return outcomeOf(progressOfStep(step), step.requeueAfterMs);
}

/** Undoes only our own work: other taints stay, and so does a cordon that someone else made. */
export async function returnNode(
  client: KubeClient,
  maintenance: NodeMaintenance,
  { signal, recordEvent }: ObjectContext,
): Promise<void> {
  const { name } = keyOf(maintenance);
  const { node } = await uncordonNode(client, name, { signal });
  if (!node) return;
  await removeTaintOffNode(client, name, TAINT, { signal });
  recordEvent({ reason: 'Ended', message: 'The maintenance is over.' });
}

function outcomeOf(
  { reason, message, remainingPods }: Progress,
  requeueAfterMs: number | undefined,
): ObjectOutcome<NodeMaintenance> {
  const ready = reason === 'Drained';
  const warning = !ready && reason !== 'Draining';
  return { ready, reason, message, warning, status: { remainingPods }, requeueAfterMs };
}

function recordPod(event: DrainEvent, { recordEvent }: ObjectContext): void {
  if (event.type !== 'pod') return;
  const { pod } = event;
  if (pod.state === 'evicted' || pod.state === 'gone') {
    recordEvent({ reason: 'PodLeft', message: `${formatKey(pod)} has left the node.` });
  } else if (pod.state === 'blocked' || pod.pendingPod) {
    recordEvent({
      type: 'Warning',
      reason: 'PodHeldUp',
      message: `${formatKey(pod)} must wait: ${pod.message}`,
    });
  }
}
