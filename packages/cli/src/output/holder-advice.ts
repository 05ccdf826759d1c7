import { shortList } from '@keelson/core/toolkit';
import type { SlotHolders } from '@keelson/drain';

/** How to get back the slots that these nodes take, in the command's terms. */
export function adviceOnHolders(groups: readonly SlotHolders[]): string {
  // A run waits for a rival's node however many slots it has.
  const orRaise = groups.some(({ cause }) => cause === 'run') ? '' : ', or raise --max-unavailable';
  return [...groups.map(adviceOn), `Or name only the other nodes${orRaise}.`].join(' ');
}

function adviceOn(holders: SlotHolders): string {
  const all = holders.nodes.join(' ');
  switch (holders.cause) {
    case 'run':
    case 'unreplaced':
      return `Resume run ${holders.runId}, or give it up with keelson uncordon --run ${holders.runId}.`;
    case 'cordon':
      return `If that work is over, run kubectl uncordon ${all}.`;
    case 'drain':
      return `If that work is over, run keelson uncordon ${all}.`;
    case 'leaving':
      return 'Wait until that is done.';
    case 'not-ready':
      return `Repair ${shortList(holders.nodes)}.`;
  }
}
