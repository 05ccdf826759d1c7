import type { V1Pod, V1Taint } from '@kubernetes/client-node';
import { CORDON_TAINT, type Node } from '../cluster/cluster.ts';
import type { Rule } from './rule.ts';

export const cordon: Rule = ({ pod }) => {
  const isTolerated = tolerates(pod, CORDON_TAINT);
  return ({ cordoned, isBeingRemoved }) => {
    if (isBeingRemoved) return 'being removed';
    return cordoned && !isTolerated ? 'unschedulable' : undefined;
  };
};

export const taints: Rule =
  ({ pod }) =>
  (node) => {
    const taint = node.taints.find((candidate) => !tolerates(pod, candidate));
    return taint && `untolerated taint {${taint.key}: ${taint.value ?? ''}}`;
  };

/** The node lifecycle controller taints a cordoned node. */
export function toleratesNode(pod: V1Pod, node: Node): boolean {
  return (
    (!node.cordoned || tolerates(pod, CORDON_TAINT)) && node.taints.every((taint) => tolerates(pod, taint))
  );
}

function tolerates(pod: V1Pod, taint: V1Taint): boolean {
  return (pod.spec?.tolerations ?? []).some(
    ({ key, operator, value, effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || ((operator || 'Equal') === 'Equal' && (value ?? '') === (taint.value ?? ''))),
  );
}
