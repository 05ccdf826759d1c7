import type { DrainReport } from '../report.ts';
import type { DrainClient, DrainOptions } from '../options.ts';
import { runDrain } from './run-drain.ts';

/**
 * Cordons a node and evicts its pods, lowest order first, within their disruption budgets. It resolves only when
 * a live list shows the node drained. Otherwise it rejects with a `DrainError`
 * or, on abort, with `signal.reason`; the last progress event always holds the report.
 *
 * It starts a workload's last Ready pod elsewhere before it evicts it. Before any write, it refuses to leave a
 * workload down (see `allowDowntime`), and to lose a pod or its data (see `force` and `deleteEmptyDirData`).
 * It is safe to call again after a crash, and resumes where the last call stopped.
 *
 * @example
 * const report = await drainNode(client, 'worker-1', { timeoutMs: 600_000 });
 */
export function drainNode(
  client: DrainClient,
  nodeName: string,
  options: DrainOptions = {},
): Promise<DrainReport> {
  return runDrain(client, nodeName, options, {});
}
