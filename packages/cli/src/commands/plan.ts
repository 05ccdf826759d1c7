import { findNodes } from '../find-nodes.ts';
import { DECOMMISSION, DRAIN_GROUPS, NODE_GROUP, NODES, type RollFlags, ROLLING } from '../flags/flags.ts';
import { planRoll } from '../roll/plan-roll.ts';
import { judgePlan, showPlan } from '../show-plan.ts';
import { checkNodesAreGiven, type Command, onCluster } from './command.ts';

export const plan: Command<RollFlags> = {
  summary: 'Say what a roll or decommission would do',
  operands: NODES,
  groups: { ...NODE_GROUP, 'Retiring:': [DECOMMISSION], ...DRAIN_GROUPS, 'As in roll:': ROLLING },
  check: checkNodesAreGiven,
  run: onCluster(async (session, operands, flags) => {
    const found = flags.decommission
      ? await showPlan(session, 'decommission', await findNodes(session, operands, flags), flags)
      : (await planRoll(session, operands, flags)).plan;
    Object.assign(session.result, found);
    return judgePlan(found, flags);
  }),
};
