// The phases after the hook.
import type { V1Node } from '@kubernetes/client-node';
import { keyOf } from '@keelson/core';
import { withDeadline } from '@keelson/core/toolkit';
import { readiness } from '../facts/nodes.ts';
import type { UnsettledWorkload } from '../workloads/workloads.ts';
import { NodeFailure } from './fleet-report.ts';
import type { Next, NodeJob } from './node-job.ts';
import { recoveryTimeoutOf } from './options.ts';
import { claimReplacement, isUsable, selectorFor } from './replacements.ts';

/** Waits for the node, and uncordons it. */
export async function giveBack(job: NodeJob): Promise<Next> {
  const { options, signal, writer } = job.fleet;
  const { awaitReboot, keepCordoned, onDrained } = options;
  const { member, progress } = job;
  // A node that was not Ready before is not waited for, but it keeps its slot.
  const mustBeReady = progress.wasReady && !keepCordoned;
  if (job.node && (awaitReboot || mustBeReady)) {
    job.show('recovering');
    await job.untilBack(awaitReboot ? progress.bootId : undefined);
  }
  if (awaitReboot || onDrained) job.checkCordon();
  if (!job.node) return member.out && !keepCordoned ? 'replacing' : 'settling';
  // An autoscaler may remove it from now on, and that is not the run's doing.
  if (member.out) await job.record({ out: undefined, done: true });
  if (!keepCordoned) job.see(await writer.uncordon(job.node, { ...progress, phase: 'settling' }, signal));
  else if (progress.workloads?.length) await job.store('settling');
  if (job.node && mustBeReady && readiness(job.node) !== 'True') await job.untilBack();
  return 'settling';
}

export async function awaitReplacement(job: NodeJob): Promise<Next> {
  const { options, record, signal, view } = job.fleet;
  const { name } = job;
  const timeoutMs = recoveryTimeoutOf(options);
  const find = async (wait: AbortSignal): Promise<V1Node> => {
    for (;;) {
      let seen: V1Node | undefined;
      await view.changes.until(() => {
        if (view.failure) throw view.failure;
        return (seen = claimReplacement(name, record, job.fleet, view.all)) !== undefined;
      }, wait);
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

export async function settle(job: NodeJob): Promise<Next> {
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
