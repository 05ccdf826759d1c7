import type { V1OwnerReference, V1Pod } from '@kubernetes/client-node';
import {
  createScope,
  formatKey,
  getControllerOf,
  getIfExists,
  keyOf,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  type Resource,
  StatefulSets,
} from '@keelson/core';
import { type Controller, livePodsOf, LiveWorkload, podSelection } from '../live/workload.ts';
import type { Drain } from '../loop/drain.ts';
import type { Extension } from '../loop/extension.ts';
import { remember } from '../maps.ts';
import { isReady } from '../pods/pod-facts.ts';

const CONTROLLERS: Resource<Controller>[] = [ReplicaSets, StatefulSets, ReplicationControllers];

interface Baseline {
  resource: Resource<Controller>;
  controller: Controller;
  readyPods: number;
}

/** Waits until each workload that lost a pod has as many Ready pods as before the drain. */
export function waitForReplacements(drain: Drain): Extension {
  const lookups = new Map<string, Promise<void>>();
  const baselines = new Set<Baseline>();
  const { client, signal } = drain;

  const takeBaseline = async (
    pod: V1Pod,
    { apiVersion, kind, name, uid }: V1OwnerReference,
  ): Promise<void> => {
    const resource = CONTROLLERS.find(
      (candidate) => candidate.apiVersion === apiVersion && candidate.kind === kind,
    );
    const controller =
      resource &&
      (await getIfExists(client, resource, { namespace: pod.metadata?.namespace, name, uid }, drain));
    if (!controller) return;
    const { items } = await client.list(Pods, { ...podSelection(controller), signal });
    baselines.add({ resource, controller, readyPods: livePodsOf(controller, items).filter(isReady).length });
  };

  return {
    async remove(tracked, podSignal, next) {
      const owner = getControllerOf(tracked.pod);
      if (owner) {
        await remember(lookups, owner.uid, () =>
          drain.persist(() => drain.requests.run(() => takeBaseline(tracked.pod, owner), signal)),
        );
      }
      await next(tracked, podSignal);
    },

    // One at a time: they all come up side by side anyway, and this keeps two watches open rather than hundreds.
    async afterwards(waitSignal) {
      for (const baseline of baselines) {
        const names = [...baselines].map(
          ({ resource, controller }) => `${resource.kind} ${formatKey(keyOf(controller))}`,
        );
        drain.showWait({ for: 'replacements', names });
        const scope = createScope({ signal: waitSignal });
        try {
          const workload = new LiveWorkload(client, baseline.resource, baseline.controller, scope.signal);
          await workload.untilReady(baseline.readyPods, () => true, waitSignal);
        } finally {
          scope.close();
        }
        baselines.delete(baseline);
        // A pod of this workload that lands late needs a baseline of its own.
        lookups.delete(baseline.controller.metadata?.uid ?? '');
      }
    },
  };
}
