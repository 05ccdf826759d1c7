import type { V1Node } from '@kubernetes/client-node';
import { Nodes, toMillis } from '@keelson/core';
import { type Edit, edit } from '../live/edit.ts';
import type { Drain } from '../loop/drain.ts';

export function readStamp(node: V1Node | undefined, annotation: string): number | undefined {
  return toMillis(node?.metadata?.annotations?.[annotation]);
}

/** Stores a time on the node, if `decide` asks for it. Resolves to the milliseconds since the stored time. */
export async function stampNode(
  drain: Drain,
  annotation: string,
  decide: (node: V1Node, stamp: Record<string, string>) => Edit | undefined,
): Promise<number> {
  const { client, node } = drain;
  const change = (current: V1Node): Edit | undefined =>
    decide(current, { [annotation]: new Date().toISOString() });
  const stored = node && (await drain.markNode((options) => edit(client, Nodes, node, change, options)));
  // A time in the future, from another machine's clock, counts as now.
  return Math.max(0, Date.now() - (readStamp(stored, annotation) ?? Infinity));
}
