export { addOrUpdateCondition, cloneAndAddCondition } from './conditions/condition-list.ts';
export {
  addOrUpdateConditionsOnNode,
  getNodeCondition,
  removeConditionFromNode,
  updateNodeConditions,
} from './conditions/node-conditions.ts';
export { nodeBackoff, type NodeWriteOptions, type NodeWriteResult } from './edit-node.ts';
export { addOrUpdateTaintOnNode, removeTaintOffNode, type RemoveTaintOptions } from './taints/node-taints.ts';
export { patchNodeTaints, updateNodeTaints } from './taints/replace-taints.ts';
export { addOrUpdateTaint, removeTaint, type TaintChange, taintExists } from './taints/taint-list.ts';
