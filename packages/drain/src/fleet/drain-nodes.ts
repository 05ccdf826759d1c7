import { checkClient, refuseDryRun } from '@keelson/core/toolkit';
import type { FleetReport } from './fleet-report.ts';
import { Fleet } from './fleet.ts';
import { checkFleetArguments, type DrainNodesOptions, type FleetClient } from './options.ts';

/**
 * Drains nodes so that at most `maxUnavailable` of them are unavailable at once. Failed, NotReady and already
 * cordoned nodes count. Each node is drained (`timeoutMs` is per node), handed to `onDrained`, awaited or
 * replaced, and uncordoned. Its slot is free once its workloads are back. Calls over the same nodes take turns.
 *
 * It rejects with a `DrainNodesError` unless every node was drained or `skipped`, or on abort with
 * `signal.reason`. The last event to `onFleetProgress` always holds the report.
 *
 * @example
 * await drainNodes(client, ['worker-1', 'worker-2', 'worker-3'], {
 *   maxUnavailable: 1,
 *   runId: 'kernel-6.12', // Call again with the same ID to resume.
 *   awaitReboot: true,
 *   onDrained: (node, { signal }) => reboot(node, signal),
 * });
 */
export async function drainNodes(
  client: FleetClient,
  nodeNames: readonly string[],
  options: DrainNodesOptions,
): Promise<FleetReport> {
  refuseDryRun(options);
  checkClient(client);
  checkFleetArguments(nodeNames, options);
  return new Fleet(client, nodeNames, options).run();
}
