import { Pods } from '@keelson/core';
import { checkMove, moveStep } from '@keelson/drain';
import type { Manager } from '@keelson/runtime';
import { editMove, MOVE_TIMEOUT_MS, readMove, standsAsideForMs } from './move.ts';

// Every surge is tried, since a Pending pod is what makes an autoscaler add a node. If it fails, the pod stays, and
// whether it may go down is for the requester to decide.
const POLICY = {
  surge: { otherwise: 'fail', readyTimeoutMs: MOVE_TIMEOUT_MS },
  allowDowntime: 'lasting',
} as const;

/** Carries out the moves that the webhook has stored on pods. */
export function addMoveController(manager: Manager): void {
  const { client, cache } = manager;
  const events = manager.eventRecorderFor('eviction-guard');
  manager.addController({
    name: 'moves',
    for: Pods,
    predicate: ({ object }) => readMove(object) !== undefined,
    concurrency: 20,
    // A step that keeps failing must still undo its surge soon after the deadline.
    backoff: { maxMs: 10_000 },
    async reconcile(key, { signal, logger }) {
      const pod = await cache.find(Pods, key, { signal });
      const move = pod && !pod.metadata.deletionTimestamp && readMove(pod);
      if (!move) return {};
      if (move.gaveUp && standsAsideForMs(move) > 0) return { requeueAfterMs: standsAsideForMs(move) };
      if (move.gaveUp || (await checkMove(cache, pod, { signal })).movedBy === 'drain') {
        await editMove(client, pod, () => undefined, { signal });
        return {};
      }

      const { deadline, gracePeriodSeconds } = move;
      const step = await moveStep(client, pod, { ...POLICY, deadline, gracePeriodSeconds, signal });
      logger.debug({}, step.message);
      if (step.done) events.record(pod, { reason: 'Moved', message: step.message });
      if (!step.error) return { requeueAfterMs: step.requeueAfterMs };
      const message = `${step.message} The guard stands aside, so its next eviction passes.`;
      events.record(pod, { type: 'Warning', reason: 'MoveFailed', message });
      await editMove(client, pod, () => ({ ...move, gaveUp: true }), { signal });
      return {};
    },
  });
}
