import type { V1Node } from '@kubernetes/client-node';
import { quote, shortList } from '@keelson/core/toolkit';
import { cordoningRun, taintingRun } from '../facts/run-marks.ts';
import { bootIdOf } from './node-view.ts';
import type { DrainNodesOptions } from './options.ts';
import { isFinishedBy, ownRecord, standingOf } from './standing.ts';

/** Refuses, before any write, options that do not fit these nodes. */
export function checkNodes(named: ReadonlyMap<string, V1Node | undefined>, options: DrainNodesOptions): void {
  const { runId, groupBy, awaitReboot } = options;
  const nodes = [...named.values()].filter((node) => node !== undefined);
  const missing = [...named.keys()].filter((name) => !named.get(name));
  const isMarked = (node: V1Node): boolean =>
    isFinishedBy(node, runId) ||
    [ownRecord(node, runId)?.id, cordoningRun(node), taintingRun(node)].includes(runId);
  // The first call of a run checked the names. Since then, its hook may have deleted nodes.
  if (runId !== undefined && missing.length > 0 && !nodes.some(isMarked)) {
    throw new Error(
      `These nodes do not exist: ${shortList(missing)}. Check the names, and leave out nodes that were deleted.`,
    );
  }
  if (groupBy !== undefined && nodes.length > 0) {
    if (!nodes.some((node) => Object.hasOwn(node.metadata?.labels ?? {}, groupBy)))
      throw new Error(`None of the nodes has the label ${quote(groupBy)}. Check groupBy.`);
  }
  const withoutBootId = nodes
    .filter((node) => awaitReboot && !bootIdOf(node) && !standingOf(node, options, true).obstacle)
    .map((node) => node.metadata?.name ?? '');
  if (withoutBootId.length > 0) {
    throw new Error(
      `awaitReboot needs status.nodeInfo.bootID, which these nodes do not report: ${shortList(withoutBootId)}. ` +
        'Wait for the reboot in onDrained instead.',
    );
  }
}
