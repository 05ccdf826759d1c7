import { getIfExists, mapConcurrently, Nodes } from '@keelson/core';
import { shortList, withDeadline } from '@keelson/core/toolkit';
import type { DrainFlags } from './flags/flags.ts';
import { uncordonCommand } from './output/text.ts';
import type { Session } from './session.ts';

const CONCURRENT_READS = 10;
const TIME_TO_LOOK_MS = 2000;

/** Says which of these nodes stay cordoned after Ctrl-C. It asks the cluster, as a rollback may have failed. */
export async function explainInterruption(
  { client }: Session,
  names: string[],
  flags: DrainFlags,
): Promise<string> {
  const nodes = await withDeadline({ timeoutMs: TIME_TO_LOOK_MS }, (signal) =>
    mapConcurrently(names, (name) => getIfExists(client, Nodes, { name }, { signal }), {
      concurrency: CONCURRENT_READS,
      signal,
    }),
  ).catch(() => undefined);
  if (!nodes) return `Interrupted. ${shortList(names)} may still be cordoned.`;
  const cordoned = names.filter((_, index) => nodes[index]?.spec?.unschedulable);
  if (cordoned.length === 0) return 'Interrupted.';
  const stay = cordoned.length === 1 ? 'stays' : 'stay';
  return `Interrupted. ${shortList(cordoned)} ${stay} cordoned. To undo that, run ${uncordonCommand(cordoned, flags.run)}.`;
}
