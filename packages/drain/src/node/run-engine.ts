import type { KubeClient } from '@keelson/core';
import { messageOf, startTimer } from '@keelson/core/toolkit';
import type { Classifier } from '../filters/classifier.ts';
import type { DrainClient, DrainContext, Hooks, PodTurn, Removal } from '../evict/context.ts';
import { DrainError, GiveUp } from '../drain-error.ts';
import { Drain, type EngineOptions, PAUSED } from '../evict/drain.ts';
import { emptyNode } from '../evict/empty-node.ts';
import { EvictionLoop, giveUpOn } from '../evict/eviction-loop.ts';
import { deletePod, evictPod } from '../evict/remove-pod.ts';
import type { DrainReport } from '../report.ts';
import type { TrackedPod } from '../evict/tracked-pod.ts';

/** What the engine is told about filters and features. */
export interface EngineParts {
  createClassifier: (client: Pick<KubeClient, 'get'>) => Classifier;
  /** Outermost first. One of them must cordon the node. */
  createHooks: (context: DrainContext) => Hooks[];
}

/** With no `error` and a report that is not `drained`, a step has paused. */
export interface DrainOutcome {
  report: DrainReport;
  error?: DrainError;
}

/** Runs one drain, or one step of it. It rejects only for bad filters, and with the reason of the caller's signal. */
export async function runEngine(
  client: DrainClient,
  nodeName: string,
  options: EngineOptions,
  parts: EngineParts,
): Promise<DrainOutcome> {
  // A lookup that meets a restarting server is no reason to refuse a pod.
  const get = ((...call: Parameters<DrainClient['get']>) =>
    drain.retry(() => client.get(...call))) as DrainClient['get'];
  const classify = parts.createClassifier({ get });
  const drain = new Drain(client, nodeName, options);
  const hooks = parts.createHooks(drain);
  const loop = new EvictionLoop(drain, classify, (tracked, signal) =>
    removeThrough(hooks, drain, tracked)(signal),
  );
  const limitMs = Math.min(options.timeoutMs ?? Infinity, options.stepMs ?? Infinity);
  const cancelTimer =
    limitMs < Infinity ? startTimer(limitMs, () => drain.end(outOfTime(drain, limitMs))) : undefined;
  drain.watches.draining.add(nodeName);
  const unreached = new Set(hooks);
  let failure: { error: unknown } | undefined;
  try {
    await run(drain, loop, hooks, unreached);
  } catch (error) {
    failure = { error };
  }
  cancelTimer?.();
  drain.end();
  await loop.stop();
  if (failure && mayHaveLeftovers(drain, failure.error))
    for (const { afterEarlyFailure } of unreached) await afterEarlyFailure?.();
  drain.watches.draining.delete(nodeName);
  const report = drain.toReport(!failure);
  drain.emit({ type: 'finished', report });
  if (!failure) return { report };
  options.signal?.throwIfAborted();
  const { error } = failure;
  if (error === PAUSED) return { report };
  const { reason, message, cause } =
    error instanceof GiveUp ? error : new GiveUp('failed', messageOf(error), { cause: error });
  return { report, error: new DrainError(reason, message, report, { cause }) };
}

async function run(drain: Drain, loop: EvictionLoop, hooks: Hooks[], unreached: Set<Hooks>): Promise<void> {
  const { tracker, liveNode } = drain;
  drain.signal.throwIfAborted();
  await loop.survey();
  if (drain.journal.hasListener) drain.emit({ type: 'started', pods: tracker.toReports() });
  if (liveNode.isDeleted) return loop.run();
  const refused = tracker.present.filter(({ progress }) => progress?.state === 'refused');
  // In a later step such a pod is a late one, and the features must get the chance to clean up.
  if (refused.length > 0 && !drain.checkpoint.isResumed) throw giveUpOn(refused);

  // Not sooner, or the watch would take the idle connection and the cordon would wait for a handshake.
  drain.changes
    .until(() => liveNode.isCordoned, drain.signal)
    .then(() => liveNode.follow(drain.watches, drain.end))
    .catch(drain.end);
  const waits = hooks.flatMap(({ afterwards }) => afterwards ?? []);
  // The first error decides the outcome, even if a step runs out of time during the clean-up that follows.
  const endOnError = (step: () => Promise<void>) => (): Promise<void> =>
    step().catch((error: unknown) => {
      drain.end(error);
      throw drain.signal.reason;
    });
  await hooks.reduceRight(
    (next, hook) =>
      endOnError(() => {
        unreached.delete(hook);
        return hook.around ? hook.around(next) : next();
      }),
    endOnError(() => emptyNode(drain, loop, waits)),
  )();
}

/** A first step that refuses a pod must write nothing. After an abort, the caller wants no further work. */
function mayHaveLeftovers({ checkpoint, options }: Drain, error: unknown): boolean {
  const isRefusal = error instanceof GiveUp && error.reason === 'refused';
  return checkpoint.isStepped && error !== PAUSED && !isRefusal && !options.signal?.aborted;
}

function removeThrough(hooks: Hooks[], drain: Drain, tracked: TrackedPod): Removal {
  const turn: PodTurn = {
    get pod() {
      return tracked.pod;
    },
    get state() {
      return tracked.progress?.state;
    },
    show: (state, message, pendingPod) => drain.tracker.show(tracked, { state, message, pendingPod }),
    note: (notes) => (tracked.notes = { ...tracked.notes, ...notes }),
    delete: (signal) => deletePod(drain, tracked, signal),
  };
  return hooks.reduceRight<Removal>(
    (next, { remove }) => (remove ? (signal) => remove(turn, signal, next) : next),
    (signal) => evictPod(drain, tracked, signal),
  );
}

function outOfTime({ options, checkpoint, journal }: Drain, elapsedMs: number): Error {
  const { timeoutMs = Infinity } = options;
  const { fault, accessDenied } = journal;
  if (Math.max(elapsedMs, Date.now() - checkpoint.startedAt) >= timeoutMs) {
    const detail = fault ? ` The last error was: ${messageOf(fault)}` : '';
    return new GiveUp('timeout', `timed out after ${timeoutMs} ms.${detail}`, { cause: fault });
  }
  // A step may be shorter than the time for which a 403 is retried, and would then never report it.
  if (accessDenied) return new GiveUp('failed', messageOf(accessDenied), { cause: accessDenied });
  if (fault) journal.warn(`the step ended while retrying: ${messageOf(fault)}`);
  return PAUSED;
}
