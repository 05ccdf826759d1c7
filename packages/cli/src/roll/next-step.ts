import { shortList } from '@keelson/core/toolkit';
import type { NodeResult } from '@keelson/drain';
import type { DrainFlags } from '../flags/flags.ts';
import { count, uncordonCommand } from '../output/text.ts';

const NODES_SHOWN = 12;

/** What a roll that stopped has left to do, and what running it again would do. */
export function describeNextStep(
  results: NodeResult[],
  { run }: DrainFlags,
  { isInterrupted }: { isInterrupted: boolean },
): string[] {
  const left = results
    .filter(({ outcome, skipped }) => outcome !== 'drained' && !skipped)
    .map(({ node }) => node);
  const awaited = results.filter(({ failedIn }) => failedIn === 'recovering').map(({ node }) => node);
  const next = isInterrupted
    ? 'Run the same command again to resume.'
    : awaited.length > 0
      ? `With the same --run ID, the roll waits for ${shortList(awaited)} again, and does not repeat the --exec command. ` +
        `To repeat it, first run ${uncordonCommand(awaited, run)}.`
      : 'Once the cause is fixed, resume with the same --run ID.';
  const are = left.length === 1 ? 'is' : 'are';
  return [
    ...(left.length > 0
      ? [`${count(left.length, 'node')} ${are} left: ${shortList(left, NODES_SHOWN)}.`]
      : []),
    next,
  ];
}
