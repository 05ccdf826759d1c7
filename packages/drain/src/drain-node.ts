import { getIfExists, messageOf, Nodes } from '@keelson/core';
import { DrainError, GiveUp } from './drain-error.ts';
import { keepConditions } from './extras/conditions.ts';
import { deleteAfterDeadline } from './extras/deadline.ts';
import { leaveLoadBalancers } from './extras/load-balancers.ts';
import { waitForReplacements } from './extras/replacements.ts';
import { rollBackOnFailure } from './extras/rollback.ts';
import { waitForVolumes } from './extras/volumes.ts';
import { Drain } from './loop/drain.ts';
import { emptyNode } from './loop/empty-node.ts';
import { evictPod } from './loop/evict-pod.ts';
import { EvictionLoop, giveUpOn } from './loop/eviction-loop.ts';
import type { Extension, RemovePod } from './loop/extension.ts';
import { observeNode } from './loop/observe.ts';
import { cordon } from './node/cordon.ts';
import { checkDrainOptions, checkNodeName, type DrainClient, type DrainOptions } from './options.ts';
import type { DrainReport } from './report.ts';
import { surgePods } from './surge/surge.ts';

/**
 * Cordons a node and evicts its pods, lowest order first, within their disruption budgets. It resolves only when
 * a live list shows the node drained, or when the node does not exist. Otherwise it rejects with a `DrainError`
 * or, on abort, with `signal.reason`; the last progress event always holds the report.
 *
 * Before any write it refuses pods that nothing will recreate (see `force`) and pods with `emptyDir` data
 * (see `deleteEmptyDirData`). It is safe to call again after a crash, and carries on where the last call stopped.
 */
export async function drainNode(
  client: DrainClient,
  nodeName: string,
  options: DrainOptions = {},
): Promise<DrainReport> {
  checkNodeName(nodeName);
  checkDrainOptions(options);
  const drain = new Drain(client, nodeName, options);
  let extensions: Extension[];
  let loop: EvictionLoop;
  try {
    extensions = extensionsFor(drain);
    loop = new EvictionLoop(drain, removalThrough(extensions, drain));
  } catch (error) {
    drain.scope.close();
    throw error;
  }
  let failure: { error: unknown } | undefined;
  try {
    await run(drain, loop, extensions);
  } catch (error) {
    failure = { error };
  }
  drain.scope.close();
  await loop.stop();
  const report = drain.toReport(!failure);
  drain.emit({ type: 'finished', report });
  if (!failure) return report;
  options.signal?.throwIfAborted();
  throw explain(failure.error, drain, report);
}

/** Outermost first. */
function extensionsFor(drain: Drain): Extension[] {
  const { options } = drain;
  return [
    options.rollback && rollBackOnFailure(drain),
    cordonFirst(drain),
    options.conditions && keepConditions(drain),
    options.waitForVolumeDetach && waitForVolumes(drain),
    options.waitForReplacements && waitForReplacements(drain),
    options.deleteAfterMs !== undefined && deleteAfterDeadline(drain, options.deleteAfterMs),
    options.leaveLoadBalancers && leaveLoadBalancers(drain, options.leaveLoadBalancers.delayMs),
    // Always, since a drain that was killed may have left a surge to finish.
    surgePods(drain),
  ].filter((extension) => typeof extension === 'object' && extension !== null);
}

function cordonFirst(drain: Drain): Extension {
  return {
    async around(next) {
      const { client, node } = drain;
      drain.seeNode(node && (await drain.markNode((options) => cordon(client, node, options))));
      if (drain.node) drain.emit({ type: 'cordoned' });
      observeNode(drain);
      await next();
    },
  };
}

function removalThrough(extensions: Extension[], drain: Drain): RemovePod {
  return extensions.reduceRight<RemovePod>(
    (next, { remove }) => (remove ? (tracked, signal) => remove(tracked, signal, next) : next),
    (tracked, signal) => evictPod(drain, tracked, signal),
  );
}

async function run(drain: Drain, loop: EvictionLoop, extensions: Extension[]): Promise<void> {
  const readNode = async (): Promise<void> =>
    drain.seeNode(
      await drain.persist(() => getIfExists(drain.client, Nodes, { name: drain.nodeName }, drain)),
    );
  await Promise.all([readNode(), loop.survey()]);
  drain.hasStarted = true;
  if (drain.options.onProgress) drain.emit({ type: 'started', pods: drain.podReports() });
  if (drain.nodeDeleted) return loop.run();
  const refused = [...drain.pods.values()].filter(({ state }) => state === 'refused');
  if (refused.length > 0) throw giveUpOn(refused);

  const waits = extensions.flatMap(({ afterwards }) => afterwards ?? []);
  await extensions.reduceRight(
    (next, { around }) => (around ? () => around(next) : next),
    () => emptyNode(drain, loop, waits),
  )();
}

function explain(error: unknown, drain: Drain, report: DrainReport): DrainError {
  if (error instanceof GiveUp)
    return new DrainError(error.reason, error.message, report, { cause: error.cause });
  if (!(drain.scope.timedOut && error === drain.signal.reason)) {
    return new DrainError('failed', messageOf(error), report, { cause: error });
  }
  const fault = drain.lastFault ? ` The last fault was: ${messageOf(drain.lastFault)}` : '';
  return new DrainError('timeout', `timed out after ${drain.options.timeoutMs} ms.${fault}`, report, {
    cause: drain.lastFault,
  });
}
