// The phases up to and with the hook.
import type { V1Node } from '@kubernetes/client-node';
import { sleep } from '@keelson/core';
import { backoffDelay, createScope, quote, untilAborted, withDeadline } from '@keelson/core/toolkit';
import { DrainError } from '../drain-error.ts';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { readiness } from '../facts/nodes.ts';
import { cordoningRun } from '../facts/run-marks.ts';
import type { DrainReport } from '../report.ts';
import { NodeFailure } from './fleet-report.ts';
import type { Next, NodeJob } from './node-job.ts';
import { bootIdOf } from './node-view.ts';
import type { Progress } from './node-writer.ts';
import { likenessOf, writeOffLosses } from './replacements.ts';
import { isHeldByOther, ownProgress } from './standing.ts';

const ASK_AGAIN = { initialMs: 500, maxMs: 15_000, jitter: 0.2 };

export async function askFirst(job: NodeJob): Promise<Next> {
  const { mustStop, options, signal } = job.fleet;
  if (!options.beforeNode) return 'draining';
  job.show('checking');
  for (let asked = 1; ; asked++) {
    const answer = await untilAborted(Promise.resolve(options.beforeNode(job.name, { signal })), signal);
    if (typeof answer !== 'boolean')
      throw new TypeError(`beforeNode must return true or false, but returned ${quote(answer)}.`);
    if (mustStop()) return 'deferred';
    if (answer) return 'draining';
    await sleep(backoffDelay(asked, ASK_AGAIN), { signal });
  }
}

export async function cordonAndDrain(job: NodeJob): Promise<Next> {
  const { fleet, name, progress } = job;
  const { options, settler, signal, view, writer } = fleet;
  const onTimeout = (): never => {
    throw new Error(`Could not read the workloads of node ${name} in time. Check the API server.`);
  };
  progress.workloads = await withDeadline({ signal, timeoutMs: options.timeoutMs, onTimeout }, async (read) =>
    settler?.takeBaselines(name, read),
  );
  if (!fleet.hasSlot(name)) return 'deferred';
  if (options.onDrained) writeOffLosses(fleet, view.all);
  const node = job.see(
    job.node && (await writer.cordon(job.node, { ...progress, phase: 'draining' }, signal)),
  );
  if (!node || isBeingRemoved(node)) return afterRemoval(job);
  if (isHeldByOther(node, fleet)) return defer(job);
  job.member.done = undefined;
  job.show('draining');
  try {
    job.result.report = await drainWhileReachable(job, node);
  } catch (error) {
    if (!(error instanceof DrainError)) throw error;
    job.result.report = error.report;
    // A drain that is refused at the start leaves the node as it was.
    if (error.reason === 'refused' && !hasRemovedPods(error.report) && !job.wasCordoned)
      await writer.uncordon(node, undefined, signal).catch(() => {});
    throw error;
  }
  if (job.result.report.nodeDeleted) job.see(undefined);
  return 'hook';
}

/** Someone has begun to remove the node, and its hook has not run in this call. */
async function afterRemoval(job: NodeJob): Promise<Next> {
  const { fleet, member, node } = job;
  // An earlier call's hook may be the cause. If the node stays after all, the hook is still due.
  if (member.out) return node ? defer(job) : 'recovering';
  const message = 'Someone else removed it during its turn, before any hook.';
  Object.assign(job.result, { outcome: 'not-started', skipped: node ? 'leaving' : 'missing', message });
  // The autoscaler may think better of it, and the node must then not stay cordoned.
  if (node && ownProgress(node, fleet)) job.see(await fleet.writer.uncordon(node, undefined, fleet.signal));
  return 'settling';
}

/** The next turn must not be given on an older view of the node. */
function defer({ fleet, node }: NodeJob): Next {
  fleet.view.expect(node);
  return 'deferred';
}

async function drainWhileReachable({ fleet, name }: NodeJob, node: V1Node): Promise<DrainReport> {
  const { drain, options, signal, view } = fleet;
  const scope = createScope({ signal });
  if (options.skipUnreachable) {
    const isUnreachable = (): boolean => readiness(view.get(name) ?? {}) === 'Unknown';
    view.changes.until(isUnreachable, scope.signal).then(
      () => scope.close(new Error(`Node ${name} became unreachable during its drain. Repair or delete it.`)),
      () => {},
    );
  }
  return drain(node, scope.signal).finally(() => scope.close());
}

function hasRemovedPods({ pods }: DrainReport): boolean {
  return pods.some(({ state }) => ['terminating', 'evicted', 'deleted'].includes(state));
}

export async function runHook(job: NodeJob): Promise<Next> {
  const { onDrained, hookTimeoutMs: timeoutMs, awaitReboot } = job.fleet.options;
  const { name, result } = job;
  const { report } = result;
  if (!report || !(onDrained || awaitReboot)) return 'recovering';
  if (!(await enterHook(job))) return afterRemoval(job);
  job.show('hook');
  const onTimeout = (): never => {
    throw new NodeFailure(
      'hook-timeout',
      `The hook for node ${name} did not finish in ${timeoutMs} ms. Check the node.`,
    );
  };
  const call = (signal: AbortSignal): Promise<unknown> =>
    untilAborted(Promise.resolve(onDrained?.(name, { report, signal })), signal);
  const { signal } = job.fleet;
  signal.throwIfAborted();
  await (timeoutMs === undefined ? call(signal) : withDeadline({ signal, timeoutMs, onTimeout }, call));
  await job.store('recovering');
  job.checkCordon();
  return 'recovering';
}

/** Records that the node may vanish, and then checks that it is still this run's. False if it is being removed. */
async function enterHook(job: NodeJob): Promise<boolean> {
  const { fleet, name, node, progress } = job;
  if (!node) return false;
  const before = job.member.out;
  await job.record({
    out: { like: likenessOf(node, fleet), workloads: progress.workloads },
    by: undefined,
  });
  const enter = (live: V1Node): Progress | undefined => {
    if (isBeingRemoved(live)) return undefined;
    if (fleet.options.onDrained && cordoningRun(live) !== fleet.record.id)
      throw new Error(`Node ${name} is no longer cordoned by this run, so its hook did not run. Run again.`);
    progress.bootId = bootIdOf(live);
    return { ...progress, phase: 'hook' };
  };
  let hasEntered = false;
  try {
    const stored = job.see(await fleet.writer.store(node, enter, fleet.signal));
    hasEntered = stored !== undefined && !isBeingRemoved(stored);
    return hasEntered;
  } finally {
    // The next write of the record takes this along.
    if (!hasEntered) job.member.out = before;
  }
}
