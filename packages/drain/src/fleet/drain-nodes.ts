import type { DrainClient } from '../options.ts';
import type { FleetReport } from './fleet-report.ts';
import { Fleet } from './fleet.ts';
import { checkFleetArguments, type DrainNodesOptions } from './options.ts';

/**
 * Drains nodes so that at most `maxUnavailable` of them are unavailable at once. Failed, NotReady and already
 * cordoned nodes count. Each node is drained (`timeoutMs` is per node), handed to `onDrained`, uncordoned and
 * awaited Ready. It rejects with a `DrainNodesError` unless every node was drained or `skipped`, or on abort with
 * `signal.reason`. The last event to `onFleetProgress` always holds the report.
 *
 * @example
 * await drainNodes(client, ['worker-1', 'worker-2', 'worker-3'], {
 *   maxUnavailable: 1,
 *   runId: 'kernel-6.12', // Call again with the same ID to resume.
 *   settle: true,
 *   awaitReboot: true,
 *   onDrained: (node, { signal }) => reboot(node, signal),
 * });
 */
export async function drainNodes(
  client: DrainClient,
  nodeNames: readonly string[],
  options: DrainNodesOptions,
): Promise<FleetReport> {
  checkFleetArguments(nodeNames, options);
  return new Fleet(client, nodeNames, options).run();
}
