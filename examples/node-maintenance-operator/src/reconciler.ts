import { isDeepStrictEqual } from 'node:util';
import { formatKey, getIfExists, keyOf, Nodes, type ObjectKey } from '@keelson/core';
import { type DrainEvent, drainStep, planDrain, uncordonNode } from '@keelson/drain';
import { addOrUpdateTaintOnNode, removeTaintOffNode } from '@keelson/nodeops';
import {
  type EventRecorder,
  generationChanged,
  type Manager,
  mutateStatus,
  type ReconcileResult,
  setCondition,
  withFinalizer,
} from '@keelson/runtime';
import { type NodeMaintenance, NodeMaintenances } from './node-maintenance.ts';
import { type Progress, progressOfPlan, progressOfStep } from './progress.ts';

const FINALIZER = 'examples.keelson.dev/return-node';
const TAINT = { key: 'examples.keelson.dev/maintenance', effect: 'NoSchedule' };

// Pods and budgets are not watched, so a blocked drain is planned again after this long.
const REPLAN_MS = 10_000;

/** All of its state is in the cluster, so any replica can carry on where another stopped. */
export class MaintenanceReconciler {
  readonly #manager: Manager;
  readonly #events: EventRecorder;

  constructor(manager: Manager) {
    this.#manager = manager;
    this.#events = manager.eventRecorderFor('node-maintenance-operator');
  }

  addController(): void {
    this.#manager.addController({
      name: 'node-maintenance',
      for: NodeMaintenances,
      predicate: generationChanged,
      watches: [
        {
          // To put back a cordon or taint that someone removes.
          resource: Nodes,
          predicate: (event) =>
            event.type !== 'modified' || !isDeepStrictEqual(event.previous.spec, event.object.spec),
          map: (node) => [keyOf(node)],
        },
      ],
      concurrency: 10,
      reconcile: (key, { signal }) => this.#reconcile(key, signal),
    });
  }

  async #reconcile(key: ObjectKey, signal: AbortSignal): Promise<ReconcileResult | void> {
    const { cache, client } = this.#manager;
    const maintenance = await cache.find(NodeMaintenances, key, { signal });
    if (!maintenance) return;

    return withFinalizer(client, NodeMaintenances, maintenance, FINALIZER, {
      apply: (current) => this.#takeNode(current, signal),
      cleanUp: (current) => this.#returnNode(current, signal),
      signal,
    });
  }

  async #takeNode(maintenance: NodeMaintenance, signal: AbortSignal): Promise<ReconcileResult | void> {
    const { client } = this.#manager;
    const { name } = keyOf(maintenance);
    const { force, deleteEmptyDirData } = maintenance.spec ?? {};
    const options = { force, deleteEmptyDirData, ignoreMissing: true, signal };

    const node = await getIfExists(client, Nodes, { name }, { signal });
    if (node && !node.spec?.taints?.some(({ key }) => key === TAINT.key)) {
      // Planning writes nothing, so a drain that cannot finish is never begun.
      const plan = await planDrain(client, name, options);
      const progress = progressOfPlan(plan);
      if (progress.remainingPods > 0) await this.#report(maintenance, progress, signal);
      if (plan.verdict === 'blocked') return { requeueAfterMs: REPLAN_MS };
      await addOrUpdateTaintOnNode(client, name, TAINT, { signal });
    }

    // A drain can take hours, so it runs in short steps. Between them, the operator notices an edit or a delete.
    const step = await drainStep(client, name, {
      ...options,
      onProgress: (event) => this.#recordPod(maintenance, event),
    });
    await this.#report(maintenance, progressOfStep(step), signal);
    return { requeueAfterMs: step.requeueAfterMs };
  }

  /** Undoes only our own work: other taints stay, and so does a cordon that someone else made. */
  async #returnNode(maintenance: NodeMaintenance, signal: AbortSignal): Promise<void> {
    const { client } = this.#manager;
    const { name } = keyOf(maintenance);
    const { node } = await uncordonNode(client, name, { signal });
    if (!node) return;
    await removeTaintOffNode(client, name, TAINT, { signal });
    this.#events.record(maintenance, { reason: 'Ended', message: 'The maintenance is over.' });
  }

  async #report(maintenance: NodeMaintenance, progress: Progress, signal: AbortSignal): Promise<void> {
    const { reason, message, remainingPods } = progress;
    let isNews = false;
    const update = (draft: NodeMaintenance & { status: object }): void => {
      draft.status.remainingPods = remainingPods;
      isNews = setCondition(draft, { type: 'Drained', status: reason === 'Drained', reason, message });
    };
    await mutateStatus(this.#manager.client, NodeMaintenances, maintenance, update, { signal });
    const type = reason === 'Draining' || reason === 'Drained' ? 'Normal' : 'Warning';
    if (isNews) this.#events.record(maintenance, { type, reason, message });
  }

  #recordPod(maintenance: NodeMaintenance, event: DrainEvent): void {
    if (event.type !== 'pod') return;
    const { pod } = event;
    if (pod.state === 'evicted' || pod.state === 'gone') {
      this.#events.record(maintenance, {
        reason: 'PodLeft',
        message: `${formatKey(pod)} has left the node.`,
      });
    } else if (pod.state === 'blocked' || pod.pendingPod) {
      const message = `${formatKey(pod)} must wait: ${pod.message}`;
      this.#events.record(maintenance, { type: 'Warning', reason: 'PodHeldUp', message });
    }
  }
}
