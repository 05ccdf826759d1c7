import { checkDrainOptions, checkNodeName } from '../options.ts';
import { concludePlan, decideWaits, draftPlan } from './decide-plan.ts';
import { evictorFor, type PlanClient, type PlanDrainOptions, withPlanDeadline } from './plan-options.ts';
import type { DrainPlan } from './plan.ts';
import { readSnapshot } from './read-snapshot.ts';

/**
 * Says what `drainNode` would do with these options, and whether it could finish. It writes nothing.
 * Budgets are counted cumulatively. It assumes that replacements find a node: `planDrains` checks that.
 * After `timeoutMs` it rejects with a `DrainError`.
 *
 * @example
 * const { verdict, blockers } = await planDrain(client, 'worker-1', { surge: true });
 */
export async function planDrain(
  client: PlanClient,
  nodeName: string,
  options: PlanDrainOptions = {},
): Promise<DrainPlan> {
  checkNodeName(nodeName);
  checkDrainOptions(options);
  const evictor = evictorFor(client, options);
  const isDraining = (name: string | undefined): boolean => name === nodeName;
  const snapshot = await withPlanDeadline(nodeName, options, (signal) =>
    readSnapshot({ client, options, signal, isDraining, evictor }, nodeName),
  );
  const draft = draftPlan(snapshot);
  decideWaits([[draft]], options);
  return concludePlan(draft, false);
}
