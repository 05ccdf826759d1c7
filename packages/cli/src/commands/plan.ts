import { findNodes } from '../find-nodes.ts';
import type { RollFlags } from '../flags/flags.ts';
import type { Outcome } from '../outcome.ts';
import { planRoll } from '../roll/plan-roll.ts';
import type { Session } from '../session.ts';
import { judgePlan, showPlan } from '../show-plan.ts';

export async function plan(session: Session, operands: string[], flags: RollFlags): Promise<Outcome> {
  const found = flags.decommission
    ? await showPlan(session, 'decommission', await findNodes(session, operands, flags), flags)
    : (await planRoll(session, operands, flags)).plan;
  Object.assign(session.result, found);
  return judgePlan(found, flags);
}
