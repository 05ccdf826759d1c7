import type { Writer } from '@keelson/core';
import type { ClusterFlags, Flag, NodeFlags } from '../flags/flags.ts';
import { switchHint } from '../flags/switch-hint.ts';
import { CommandError, type Outcome } from '../outcome.ts';
import { openSession, type Session } from '../session.ts';

/** One command: its help, its flags and its work. */
export interface Command<Flags> {
  summary: string;
  /** As commander spells them, such as `[NODE...]`. */
  operands?: string;
  /** The flags, by their heading in the help. */
  groups: Record<string, Flag[]>;
  notes?: string;
  /** Throws a usage error for what no single flag can tell. It runs before anything is loaded. */
  check?: (operands: string[], flags: Flags) => void;
  run: (io: Io, operands: string[], flags: Flags) => Promise<Outcome>;
}

export interface Io extends Pick<Session, 'screen' | 'signal' | 'result'> {
  stdout: Writer;
}

/** The `run` of a command that needs a cluster. */
export function onCluster<Flags extends ClusterFlags>(
  work: (session: Session, operands: string[], flags: Flags) => Promise<Outcome>,
): Command<Flags>['run'] {
  return async (io, operands, flags) => work(await openSession(flags, io), operands, flags);
}

export function checkNodesAreGiven(operands: string[], { selector }: NodeFlags): void {
  if (operands.length === 0 && selector === undefined)
    throw new CommandError('usage', 'Name the nodes, or give --selector.');
  if (operands.length > 0 && selector !== undefined)
    throw new CommandError(
      'usage',
      `Name the nodes, or give --selector, but not both.${switchHint(operands)}`,
    );
}
