import { Jobs } from '@keelson/core';
import { checkClient, messageOf, refuseDryRun, shortList, withDeadline } from '@keelson/core/toolkit';
import { DrainError, GiveUp } from '../drain-error.ts';
import { Drain, type DrainInternals, PAUSED } from '../evict/drain.ts';
import { EvictionLoop, giveUpOn } from '../evict/eviction-loop.ts';
import { isReplacedByName, isTerminating, NOT_REPLACED, podName } from '../facts/pods.ts';
import { createClassifier } from '../filters/classifier.ts';
import {
  checkDrainOptions,
  checkNodeName,
  describeMissingNode,
  type DrainClient,
  type DrainOptions,
} from '../options.ts';
import type { DrainReport } from '../report.ts';
import { isMarkedDrained, writeConditions } from './conditions.ts';
import { cordonEdit } from './cordon.ts';
import { clearDeadline, startDeadline } from './deadline.ts';
import { leaveLoadBalancers } from './load-balancers.ts';
import { Mover } from './mover.ts';
import { Replacements } from './replacements.ts';
import { rollBackNode } from './uncordon.ts';
import { untilDetached } from './volumes.ts';

/** With no `error` and a report that is not `drained`, a step has paused. */
interface DrainOutcome {
  report: DrainReport;
  error?: DrainError;
}

/** Runs one drain, or one step of it. It rejects only for bad arguments, and with the reason of the caller's signal. */
export async function attemptDrain(
  client: DrainClient,
  nodeName: string,
  options: DrainOptions,
  internals: DrainInternals,
): Promise<DrainOutcome> {
  refuseDryRun(options);
  checkNodeName(nodeName);
  checkDrainOptions(options);
  // A lookup that meets a restarting server is no reason to refuse a pod. One that may be forbidden is not retried.
  const get = ((...call: Parameters<DrainClient['get']>) =>
    call[0] === Jobs && options.allowDowntime === 'lasting'
      ? client.get(...call)
      : drain.retry(() => client.get(...call))) as DrainClient['get'];
  const classify = createClassifier({ get }, options);
  const drain = new Drain(client, nodeName, options, internals);
  const { checkpoint, journal, liveNode, tracker, watches } = drain;
  const mover = new Mover(drain);
  const replacements = new Replacements(drain);
  const loop = new EvictionLoop(drain, classify, async (tracked, signal) => {
    await replacements.noteBefore(tracked.pod);
    await mover.move(tracked, signal);
  });
  // This call or an earlier step may have changed something.
  let hasBegun = false;
  let drained = false;
  watches.draining.add(nodeName);

  try {
    // Survey: read the node, and classify its pods.
    const wasEmpty = await loop.survey();
    replacements.resume();
    journal.emitLazily(() => ({ type: 'started', pods: tracker.toReports() }));
    hasBegun = checkpoint.isResumed;

    // Refuse, before any write. In a later step, a pod that a filter refuses is a late one, and the others go on.
    if (!liveNode.wasFound && !options.ignoreMissing)
      throw new GiveUp('not-found', describeMissingNode(nodeName));
    const refused = tracker.present.filter(({ progress }) => progress?.state === 'refused');
    if (refused.length > 0 && !hasBegun) throw giveUpOn(refused);
    const indispensable = await mover.foresee();
    if (indispensable.length > 0) throw giveUpOn(indispensable);

    // Cordon.
    hasBegun = true;
    await liveNode.edit(cordonEdit);
    if (drain.node) journal.emit({ type: 'cordoned' });
    // Not sooner, or the watch would take the idle connection and the cordon would wait for a handshake.
    if (drain.node) liveNode.follow(watches, drain.end);
    // A reconciler that checks a drained node again must not flip its conditions each time.
    if (options.conditions && !(wasEmpty && isMarkedDrained(drain.node)))
      await writeConditions(drain, 'Started');
    mover.deleteAt = await startDeadline(drain, wasEmpty);
    await leaveLoadBalancers(drain, wasEmpty);

    // Evict, wait, and confirm with a live list and the live node. A pod that arrives starts the waits again.
    await loop.run();
    if (options.waitForVolumeDetach || options.waitForReplacements) {
      await loop.waitWhileEmpty(async (signal) => {
        if (options.waitForVolumeDetach) await untilDetached(drain, signal);
        if (options.waitForReplacements) await replacements.untilBack(signal);
      });
    }
    await clearDeadline(drain);
    if (options.conditions) await writeConditions(drain, 'Completed');
    await checkpoint.clear();
    warnOfAbandonedPods(drain);
    drained = true;
  } catch (error) {
    drain.end(error);
  }
  drain.end();
  await loop.stop();

  // Undo. A paused step undoes nothing, as the next one goes on from here.
  const reason: unknown = drain.signal.reason;
  const isPaused = !drained && reason === PAUSED && !options.signal?.aborted;
  const hasFailed = !drained && !isPaused;
  // A step that could not read the node cannot know what earlier steps left.
  const mayHaveSurges = hasBegun
    ? drain.node !== undefined && mover.surges.isAnyOut
    : hasFailed && checkpoint.isStepped && !options.signal?.aborted && !isRefusal(reason);
  if (mayHaveSurges && !isPaused) await mover.surges.undo();
  const replaced = hasBegun && options.reportReplacements ? await replacements.report() : undefined;
  // A rollback removes the conditions anyway.
  if (hasBegun && hasFailed && options.conditions && !options.rollback)
    await drain.cleanUp("update the node's conditions", (signal) =>
      writeConditions(drain, 'Stopped', signal),
    );
  if (hasBegun && !drained) await saveCheckpoint(drain);
  const rolledBack = hasBegun && hasFailed && Boolean(options.rollback) && (await rollBack(drain));

  watches.draining.delete(nodeName);
  const report = drain.toReport({ drained, rolledBack, ...(replaced && { replacements: replaced }) });
  journal.emit({ type: 'finished', report });
  if (!drained) options.signal?.throwIfAborted();
  return hasFailed ? { report, error: toDrainError(reason, report) } : { report };
}

/** `drainNode`, for callers inside this package. */
export async function runDrain(
  client: DrainClient,
  nodeName: string,
  options: DrainOptions,
  internals: Omit<DrainInternals, 'stepMs'>,
): Promise<DrainReport> {
  checkClient(client);
  const { report, error } = await attemptDrain(client, nodeName, options, internals);
  if (error) throw error;
  return report;
}

function isRefusal(reason: unknown): boolean {
  return reason instanceof GiveUp && (reason.reason === 'refused' || reason.reason === 'not-found');
}

function toDrainError(error: unknown, report: DrainReport): DrainError {
  const { reason, message, cause } =
    error instanceof GiveUp ? error : new GiveUp('failed', messageOf(error), { cause: error });
  return new DrainError(reason, message, report, { cause });
}

function warnOfAbandonedPods({ isAbandoned, tracker, journal }: Drain): void {
  const held = tracker.present
    .map(({ pod }) => pod)
    .filter((pod) => isReplacedByName(pod) && isTerminating(pod));
  if (isAbandoned && held.length > 0) journal.warn(`${shortList(held.map(podName))}: ${NOT_REPLACED}.`);
}

async function saveCheckpoint({ checkpoint, journal }: Drain): Promise<void> {
  // Short, since a reconciler is waiting for the step to end.
  await withDeadline({ timeoutMs: 5000 }, (signal) => checkpoint.save(signal)).catch((cause: unknown) =>
    journal.warn(`could not save the checkpoint for the next step: ${messageOf(cause)}`),
  );
}

/** Resolves to whether all is undone, the surges included. */
async function rollBack(drain: Drain): Promise<boolean> {
  const { client, nodeName, liveNode, run } = drain;
  await drain.cleanUp('roll back', (signal) =>
    drain.retry(() => rollBackNode(client, nodeName, { signal, uid: liveNode.uid, runId: run?.id }), signal),
  );
  if (!drain.hasCleanUpFailed) drain.journal.emit({ type: 'rolled-back' });
  return !drain.hasCleanUpFailed;
}
