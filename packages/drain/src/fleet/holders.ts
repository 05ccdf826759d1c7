import type { V1Node } from '@kubernetes/client-node';
import { keyOf } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import { groupBy } from '../facts/group-by.ts';
import { foreignCordon, isOurCordon, readiness } from '../facts/nodes.ts';
import { cordoningRun, isRetired } from '../facts/run-marks.ts';

/** The other named run that has cordoned the node and not finished it. */
export function rivalOn(node: V1Node, runId: string | undefined): string | undefined {
  const owner = cordoningRun(node);
  return owner === runId || isRetired(node) ? undefined : owner;
}

/** Why these nodes take slots, and how to get each back. It leaves out those that the run itself holds. */
export function explainHolders(
  nodes: readonly V1Node[],
  runId: string | undefined,
): { causes: string[]; remedies: string[] } {
  const groups = [...groupBy(nodes, (node) => stateOf(node, runId))].flatMap(([state, group]) => {
    const names = group.map((node) => keyOf(node).name);
    if (state === undefined || !group[0]) return [];
    const cause = `${shortList(names)} ${names.length === 1 ? 'is' : 'are'} ${state}`;
    return { cause, remedy: remedyFor(group[0], names, runId) };
  });
  return { causes: groups.map(({ cause }) => cause), remedies: groups.map(({ remedy }) => remedy) };
}

function stateOf(node: V1Node, runId: string | undefined): string | undefined {
  const rival = rivalOn(node, runId);
  if (rival !== undefined) return `held by run ${rival}`;
  if (!node.spec?.unschedulable) return readiness(node) === 'True' ? undefined : 'not Ready';
  if (cordoningRun(node) !== undefined) return undefined;
  return `cordoned by ${isOurCordon(node) ? 'a drain' : (foreignCordon(node)?.manager ?? 'someone else')}`;
}

function remedyFor(node: V1Node, names: string[], runId: string | undefined): string {
  const rival = rivalOn(node, runId);
  const all = names.join(' ');
  if (rival !== undefined)
    return `Resume run ${rival} or let it finish. To give it up, call uncordonNode for ${all}.`;
  if (!node.spec?.unschedulable) return `Repair ${shortList(names)}.`;
  return isOurCordon(node)
    ? `If that work is over, call uncordonNode for ${all}.`
    : `If that work is over, run kubectl uncordon ${all}.`;
}
