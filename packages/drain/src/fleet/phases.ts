import type { V1Node } from '@kubernetes/client-node';
import { keyOf, sleep } from '@keelson/core';
import { backoffDelay, createScope, quote, untilAborted, withDeadline } from '@keelson/core/toolkit';
import { DrainError } from '../drain-error.ts';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { readiness } from '../facts/nodes.ts';
import { cordoningRun, type NodePhase } from '../facts/run-marks.ts';
import type { DrainReport } from '../report.ts';
import type { UnsettledWorkload } from '../workloads/workloads.ts';
import { NodeFailure } from './fleet-report.ts';
import type { NodeJob } from './node-job.ts';
import { bootIdOf } from './node-view.ts';
import type { Progress } from './node-writer.ts';
import { recoveryTimeoutOf } from './options.ts';
import { claimReplacement, isUsable, likenessOf, selectorFor, writeOffLosses } from './replacements.ts';
import { isHeldByOther } from './standing.ts';

/** `deferred`: the node was left as it was, and waits for another turn. */
type Next = NodePhase | 'finished' | 'deferred';

const ASK_AGAIN = { initialMs: 500, maxMs: 15_000, jitter: 0.2 };

/** Each phase does its work and names the next. A node that has nothing to do in a phase passes through it. */
export const PHASES: Record<NodePhase, (job: NodeJob) => Promise<Next>> = {
  checking: askFirst,
  draining: cordonAndDrain,
  hook: runHook,
  recovering: giveBack,
  replacing: awaitReplacement,
  settling: settle,
};

/** Takes a node through its phases, from the one that an earlier call of the run stored. It never rejects. */
export async function runPhases(job: NodeJob): Promise<'finished' | 'deferred' | { error: unknown }> {
  let phase: Next = job.progress.phase;
  try {
    phase = await firstPhase(job);
    while (phase !== 'finished' && phase !== 'deferred') phase = await PHASES[phase](job);
    return phase;
  } catch (error) {
    await job.fail(error, phase as NodePhase);
    return { error };
  } finally {
    job.fleet.settler?.forget(job.name);
  }
}

/** Decides whether an interrupted hook runs again. It must not run on a node that is still down. */
async function firstPhase(job: NodeJob): Promise<NodePhase> {
  const { awaitReboot, keepCordoned, runId } = job.fleet.options;
  const { phase, failed, bootId, wasReady } = job.progress;
  job.progress.failed = undefined;
  if (!job.node || (job.member.out && isBeingRemoved(job.node))) return 'recovering';
  if (!job.isResumed) return 'checking';
  // The last call without a name may have had another hook, so its work does not count.
  const isSameWork = runId !== undefined;
  // Someone has uncordoned the node, so the reboot that it waited for needs another drain.
  const isReset = awaitReboot && !job.wasCordoned && bootIdOf(job.node) === bootId;
  if (isSameWork && (phase === 'settling' || (phase === 'recovering' && !isReset))) return phase;
  if (wasReady && (awaitReboot || !keepCordoned)) {
    if (readiness(job.node) !== 'True') job.show('recovering');
    await job.untilBack();
  }
  const isHookDone = isSameWork && (phase === 'recovering' || (phase === 'hook' && !failed));
  return !job.node || (isHookDone && awaitReboot && bootIdOf(job.node) !== bootId)
    ? 'recovering'
    : 'checking';
}

async function askFirst(job: NodeJob): Promise<Next> {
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

async function cordonAndDrain(job: NodeJob): Promise<Next> {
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
  if (!node || isBeingRemoved(node)) return 'recovering';
  if (isHeldByOther(node, fleet)) {
    view.expect(node);
    return 'deferred';
  }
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

async function runHook(job: NodeJob): Promise<Next> {
  const { onDrained, hookTimeoutMs: timeoutMs, awaitReboot } = job.fleet.options;
  const { name, result } = job;
  const { report } = result;
  if (!report || !(onDrained || awaitReboot) || !(await enterHook(job))) return 'recovering';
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
  checkCordon(job);
  return 'recovering';
}

/** Records that the node may vanish, and then checks that it is still this run's. False if it is being removed. */
async function enterHook(job: NodeJob): Promise<boolean> {
  const { fleet, name, node, progress } = job;
  if (!node) return false;
  const before = job.member.out;
  await job.record({
    out: { like: likenessOf(node, fleet), workloads: progress.workloads },
    done: undefined,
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

/** Waits for the node, and uncordons it. */
async function giveBack(job: NodeJob): Promise<Next> {
  const { options, signal, writer } = job.fleet;
  const { awaitReboot, keepCordoned, onDrained } = options;
  const { member, progress, result } = job;
  const isTaken = !job.node || isBeingRemoved(job.node);
  if (isTaken && !member.out && !member.done && (onDrained || !result.report)) {
    const message = 'Someone else removed it during its turn, before any hook.';
    Object.assign(result, { outcome: 'not-started', skipped: job.node ? 'leaving' : 'missing', message });
    // The autoscaler may think better of it, and the node must then not stay cordoned.
    if (job.node) job.see(await writer.uncordon(job.node, undefined, signal));
    return 'settling';
  }
  // A node that was not Ready before is not waited for, but it keeps its slot.
  const mustBeReady = progress.wasReady && !keepCordoned;
  if (job.node && (awaitReboot || mustBeReady)) {
    job.show('recovering');
    await job.untilBack(awaitReboot ? progress.bootId : undefined);
  }
  if (awaitReboot || onDrained) checkCordon(job);
  if (!job.node) return member.out && !keepCordoned ? 'replacing' : 'settling';
  // An autoscaler may remove it from now on, and that is not the run's doing.
  if (member.out) await job.record({ out: undefined, done: true });
  if (!keepCordoned) job.see(await writer.uncordon(job.node, { ...progress, phase: 'settling' }, signal));
  else if (progress.workloads?.length) await job.store('settling');
  if (job.node && mustBeReady && readiness(job.node) !== 'True') await job.untilBack();
  return 'settling';
}

function checkCordon(job: NodeJob): void {
  const { fleet, name, node } = job;
  if (node && (!node.spec?.unschedulable || isHeldByOther(node, fleet)))
    job.warn(
      `Node ${name} lost its cordon after the drain, so pods may have started on it during its maintenance.`,
    );
}

async function awaitReplacement(job: NodeJob): Promise<Next> {
  const { options, record, signal, view } = job.fleet;
  const { name } = job;
  const timeoutMs = recoveryTimeoutOf(options);
  const find = async (wait: AbortSignal): Promise<V1Node> => {
    for (;;) {
      let seen: V1Node | undefined;
      await view.changes.until(
        () => (seen = claimReplacement(name, record, job.fleet, view.all)) !== undefined,
        wait,
      );
      const live = seen && (await view.read(seen, wait));
      if (live && isUsable(live)) return live;
      job.member.by = undefined;
      await view.changes.until(() => view.get(keyOf(seen ?? {}).name) !== seen, wait);
    }
  };
  const onTimeout = (): never => {
    const selector = selectorFor(name, record);
    throw new NodeFailure(
      'not-replaced',
      `Node ${name} was removed, but no new node${selector && ` with ${selector}`} was Ready after ${timeoutMs} ms. ` +
        'Add one. To go on without, set keepCordoned.',
    );
  };
  job.show('replacing');
  job.result.replacedBy = keyOf(await withDeadline({ signal, timeoutMs, onTimeout }, find)).name;
  await job.record({});
  return 'settling';
}

async function settle(job: NodeJob): Promise<Next> {
  const { emit, settler, signal, view, writer } = job.fleet;
  const { name, result } = job;
  const onCheck = (unsettled: UnsettledWorkload[]): void => {
    const isNews = JSON.stringify(unsettled) !== JSON.stringify(result.unsettled);
    result.unsettled = unsettled;
    if (isNews) emit({ type: 'phase', node: name, phase: 'settling', unsettled });
  };
  if (settler) job.show('settling');
  await settler?.settle(name, onCheck, signal, { on: result.replacedBy });
  delete result.unsettled;
  if (result.skipped) return 'finished';
  if (job.member.out) await job.record({ out: undefined, done: true });
  job.member.done = true;
  if (job.node) view.expect(await writer.store(job.node, () => 'finished', signal));
  return 'finished';
}
