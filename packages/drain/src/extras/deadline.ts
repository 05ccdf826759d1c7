import type { V1Node } from '@kubernetes/client-node';
import {
  createScope,
  isConflict,
  isNotFound,
  isTransient,
  keyOf,
  Nodes,
  Pods,
  toMillis,
} from '@keelson/core';
import { type Edit, edit } from '../live/edit.ts';
import type { Drain } from '../loop/drain.ts';
import type { Extension } from '../loop/extension.ts';
import type { TrackedPod } from '../loop/tracked-pod.ts';
import { foreignCordon } from '../node/cordon.ts';
import { STARTED_AT } from '../node/marks.ts';
import { ignoresBudgets } from '../pods/budgets.ts';
import { readStamp, stampNode } from './stamp.ts';

/** Turns from eviction to deletion at a deadline. Its start is stored on the node, so a restart does not reset it. */
export function deleteAfterDeadline(drain: Drain, afterMs: number): Extension {
  let deadline = Infinity;
  return {
    async around(next) {
      const elapsedMs = await stampNode(drain, STARTED_AT, (node, annotations) =>
        hasCurrentStart(node) ? undefined : { metadata: { annotations } },
      );
      deadline = performance.now() + afterMs - elapsedMs;
      await next();
      // Left behind, it would make a later drain delete at once.
      const { client, node } = drain;
      const clear = (): Edit => ({ metadata: { annotations: { [STARTED_AT]: null } } });
      if (node) await drain.persist(() => edit(client, Nodes, node, clear, drain));
    },

    async remove(tracked, signal, next) {
      const remainingMs = deadline - performance.now();
      if (remainingMs > 0) {
        const polite = createScope({ signal, timeoutMs: remainingMs });
        try {
          return await next(tracked, polite.signal);
        } catch (error) {
          if (!polite.timedOut) throw error;
        } finally {
          polite.close();
        }
      }
      await deletePod(drain, tracked, signal);
    },
  };
}

/** A start time from before someone else's cordon belongs to an earlier drain. */
function hasCurrentStart(node: V1Node): boolean {
  const startedAt = readStamp(node, STARTED_AT);
  return startedAt !== undefined && startedAt >= (toMillis(foreignCordon(node)?.time) ?? 0);
}

async function deletePod(drain: Drain, tracked: TrackedPod, signal: AbortSignal): Promise<void> {
  const { pod } = tracked;
  const gate = ignoresBudgets(pod) ? undefined : drain.gateFor(pod);
  const covering = (await gate?.namesFor(pod, signal)) ?? [];
  if (gate && !gate.hasListed)
    drain.warn(
      `could not list the budgets of namespace ${pod.metadata?.namespace}, so bypassedBudgets may miss some.`,
    );
  const bypassedBudgets = covering.length > 0 ? covering : tracked.budgets;
  const send = async (): Promise<void> => {
    const { gracePeriodSeconds } = drain;
    try {
      await drain.client.delete(Pods, keyOf(pod), {
        preconditions: { uid: pod.metadata?.uid },
        gracePeriodSeconds,
        signal: drain.signal,
      });
      Object.assign(tracked, { isDoomed: true, removedAs: 'deleted', bypassedBudgets });
    } catch (error) {
      if (isNotFound(error) || isConflict(error)) return drain.markGone(tracked);
      // The delete may have happened, and a bypass must never go unreported.
      if (isTransient(error) || drain.signal.aborted)
        Object.assign(tracked, { removedAs: 'deleted', bypassedBudgets });
      throw error;
    }
  };
  await drain.persist(() => drain.requests.run(send, signal), signal);
}
