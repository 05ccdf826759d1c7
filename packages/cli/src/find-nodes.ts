import { getIfExists, keyOf, mapConcurrently, Nodes } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { NodeNotFoundError } from '@keelson/drain';
import type { NodeFlags } from './flags/flags.ts';
import { CommandError } from './outcome.ts';
import type { Session } from './session.ts';

const CONCURRENT_READS = 10;

/** The names of the nodes to work on. A run that is resumed may have removed some or all of them. */
export async function findNodes(
  { client, signal }: Session,
  operands: readonly string[],
  { selector, ignoreMissing }: NodeFlags,
  { isResumed = false }: { isResumed?: boolean } = {},
): Promise<string[]> {
  const mayBeMissing = ignoreMissing || isResumed;
  if (selector !== undefined) {
    const { items } = await client.list(Nodes, { labelSelector: selector, signal });
    if (items.length === 0 && !mayBeMissing)
      throw new CommandError('not-found', `No node matches --selector ${quote(selector)}.`);
    return items.map((node) => keyOf(node).name);
  }
  const names = namesIn(operands);
  if (mayBeMissing) return names;
  const nodes = await mapConcurrently(names, (name) => getIfExists(client, Nodes, { name }, { signal }), {
    concurrency: CONCURRENT_READS,
    signal,
  });
  const missing = names.filter((_, index) => !nodes[index]);
  if (missing.length > 0) throw new NodeNotFoundError(missing);
  return names;
}

/** kubectl also takes `node/NAME`. */
export function namesIn(operands: readonly string[]): string[] {
  return [...new Set(operands.map((name) => name.replace(/^(nodes?|no)\//, '')))];
}
