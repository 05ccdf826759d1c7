import { getIfExists, keyOf, mapConcurrently, Nodes } from '@keelson/core';
import { quote, shortList } from '@keelson/core/toolkit';
import type { NodeFlags } from './flags/flags.ts';
import { isStrayValue, switchHint } from './flags/switch-hint.ts';
import { CommandError } from './outcome.ts';
import type { Session } from './session.ts';

const CONCURRENT_READS = 10;

/** The names of the nodes to work on. To the library a missing node is drained, but here it is more likely a typo. */
export async function findNodes(
  { client, signal }: Session,
  operands: readonly string[],
  { selector }: NodeFlags,
  { allowMissing = false }: { allowMissing?: boolean } = {},
): Promise<string[]> {
  if (selector !== undefined) {
    const { items } = await client.list(Nodes, { labelSelector: selector, signal });
    if (items.length === 0)
      throw new CommandError('not-found', `No node matches --selector ${quote(selector)}.`);
    return items.map((node) => keyOf(node).name);
  }
  const names = [...new Set(operands)];
  const required = allowMissing ? names.filter(isStrayValue) : names;
  const nodes = await mapConcurrently(required, (name) => getIfExists(client, Nodes, { name }, { signal }), {
    concurrency: CONCURRENT_READS,
    signal,
  });
  const missing = required.filter((_, index) => !nodes[index]);
  if (missing.length > 0)
    throw new CommandError(
      'not-found',
      `Node not found: ${shortList(missing)}.${switchHint(missing) || ' Check the name and the context.'}`,
    );
  return names;
}
