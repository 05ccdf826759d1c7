import { isBeingRemoved } from '../facts/autoscalers.ts';
import { readiness } from '../facts/nodes.ts';
import type { NodePhase } from '../facts/run-marks.ts';
import { awaitReplacement, giveBack, settle } from './bring-back.ts';
import type { Next, NodeJob } from './node-job.ts';
import { bootIdOf } from './node-view.ts';
import { askFirst, cordonAndDrain, runHook } from './take-out.ts';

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
  if (job.node && isBeingRemoved(job.node)) await job.untilBack();
  if (!job.node) return 'recovering';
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
