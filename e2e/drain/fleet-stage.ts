import { Nodes } from '@keelson/core';
import { DrainNodesError, drainNodes, getDrainStatus } from '@keelson/drain';
import { until } from '../support/until.ts';

export const outcomes = ({ nodes }) => nodes.map(({ outcome, skipped }) => skipped ?? outcome);

export async function fleetFailureOf(promise) {
  const outcome = await promise.catch((error) => error);
  if (outcome instanceof DrainNodesError) return outcome;
  throw new Error('Expected a DrainNodesError.', { cause: outcome });
}

/** Gives a stage `size` nodes in all. */
export async function growFleet(stage, size) {
  const others = await Promise.all(
    Array.from({ length: size - 1 }, (_, index) => stage.addNode(`n${index}`)),
  );
  const names = [stage.node, ...others];
  const labelSelector = `stage=${stage.namespace}`;
  const namesWhere = async (test) =>
    (await stage.client.list(Nodes, { labelSelector })).items.filter(test).map((node) => node.metadata.name);
  return {
    stage,
    names,
    cordoned: () => namesWhere((node) => node.spec.unschedulable),
    tainted: () =>
      namesWhere((node) => node.spec.taints?.some(({ key }) => key === 'drain.keelson.dev/pending')),
    /** A Ready node joins the pool. */
    join: (suffix, labels = {}) =>
      stage.sim.addNode({
        name: `${stage.namespace}-${suffix}`,
        labels: { stage: stage.namespace, ...labels },
      }),
    status: () => getDrainStatus(stage.client, { labelSelector }),

    /** Starts a run, one node at a time. `hooks` lists the nodes that its hook was called for. */
    roll: ({ via = stage.client, nodes = names, onDrained, ...options } = {}) => {
      const [events, hooks] = [[], []];
      const controller = new AbortController();
      const done = drainNodes(via, nodes, {
        maxUnavailable: 1,
        runId: 'patch',
        awaitReboot: false,
        pool: labelSelector,
        signal: controller.signal,
        onFleetProgress: (event) => events.push(event),
        onDrained(name, context) {
          hooks.push(name);
          return onDrained?.(name, context);
        },
        ...options,
      });
      // Tests await it later, and an early rejection must not count as unhandled.
      done.catch(() => {});
      return {
        done,
        events,
        hooks,
        emits: (test) => until(() => events.find(test)),
        reaches: (node, phase) =>
          until(() => events.find((event) => event.node === node && event.phase === phase)),
        /** Aborts, and resolves to the last report. */
        async cancel() {
          const reason = new Error('cancelled');
          controller.abort(reason);
          const outcome = await done.catch((error) => error);
          if (outcome !== reason) throw new Error('Expected the abort reason.', { cause: outcome });
          return events.at(-1).report;
        },
      };
    },
  };
}
