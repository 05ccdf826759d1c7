import type {
  V1NodeSelector,
  V1NodeSelectorRequirement,
  V1NodeSelectorTerm,
  V1Pod,
} from '@kubernetes/client-node';
import { parseSelector, type Selector } from '@keelson/core';
import type { Node } from '../cluster/cluster.ts';
import type { Rule } from './rule.ts';

type NodeTest = (node: Pick<Node, 'name' | 'labels'>) => boolean;

export const nodeAffinity: Rule = ({ pod }) => {
  const matches = nodeAffinityOf(pod);
  return matches && ((node) => (matches(node) ? undefined : "didn't match the pod's node affinity/selector"));
};

export function nodeAffinityOf({ spec }: V1Pod): NodeTest | undefined {
  const pairs = Object.entries(spec?.nodeSelector ?? {});
  const required = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  if (pairs.length === 0 && !required) return undefined;
  const matches = required && readNodeSelector(required);
  return (node) => pairs.every(([key, value]) => node.labels[key] === value) && (!matches || matches(node));
}

/** With `labelsOnly`, as for a volume, `matchFields` always passes. */
export function readNodeSelector({ nodeSelectorTerms }: V1NodeSelector, labelsOnly = false): NodeTest {
  const terms = (nodeSelectorTerms ?? []).map((term) => readTerm(term, labelsOnly));
  return (node) => terms.some((matches) => matches(node));
}

function readTerm({ matchExpressions, matchFields }: V1NodeSelectorTerm, labelsOnly: boolean): NodeTest {
  const selectors = (matchExpressions ?? []).map(readExpression);
  const fields = matchFields ?? [];
  if (selectors.length + fields.length === 0) return () => false;
  return ({ name, labels }) =>
    selectors.every((selector) => selector.matches(labels)) &&
    (labelsOnly || fields.every((field) => matchesName(field, name)));
}

function readExpression(expression: V1NodeSelectorRequirement): Selector {
  const { key, operator, values } = expression;
  try {
    if (operator !== 'Gt' && operator !== 'Lt') return parseSelector({ matchExpressions: [expression] });
    const isNumber = values?.length === 1 && /^\d+$/.test(String(values));
    return parseSelector(isNumber ? `${key}${operator === 'Gt' ? '>' : '<'}${String(values)}` : null);
  } catch {
    return parseSelector(null);
  }
}

function matchesName({ key, operator, values }: V1NodeSelectorRequirement, name: string): boolean {
  if (key !== 'metadata.name' || values?.length !== 1) return false;
  return operator === 'In' ? values[0] === name : operator === 'NotIn' && values[0] !== name;
}
