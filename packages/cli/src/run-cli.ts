import type { Abortable, Writer } from '@keelson/core';
import { messageOf, printable } from '@keelson/core/toolkit';
import { drain } from './commands/drain.ts';
import { plan } from './commands/plan.ts';
import { roll } from './commands/roll.ts';
import { status } from './commands/status.ts';
import { types } from './commands/types.ts';
import { uncordon } from './commands/uncordon.ts';
import { asksForJson, parseCommand } from './flags/parse-command.ts';
import { CommandError, EXIT_CODES, type Outcome } from './outcome.ts';
import { withFlagNames } from './output/flag-names.ts';
import { Screen } from './output/screen.ts';
import { connect } from './session.ts';

/** Options of `runCli`. */
export interface RunCliOptions extends Abortable {
  /** Default: the process's own. */
  stdout?: Writer | undefined;
  stderr?: Writer | undefined;
}

/**
 * Runs the `keelson` command in this process, and resolves to its exit code. It installs no process handlers.
 * An abort counts as Ctrl-C: the command cleans up and resolves to 130.
 *
 * @example
 * process.exitCode = await runCli(['plan', '--selector', 'pool=old', '--fail-on', 'outage']);
 */
export async function runCli(args: readonly string[], options: RunCliOptions = {}): Promise<number> {
  const { stdout = process.stdout, stderr = process.stderr, signal = new AbortController().signal } = options;
  const result: Record<string, unknown> = {};
  let isJson = asksForJson(args);

  async function execute(): Promise<Outcome> {
    const command = await parseCommand(args);
    isJson = 'flags' in command && 'output' in command.flags && command.flags.output === 'json';
    if (command.name === 'help' || command.name === 'types') {
      stdout.write(command.name === 'help' ? command.text : await types(command.operands, command.flags));
      return { reason: 'done' };
    }
    const screen = new Screen(isJson ? stderr : stdout);
    const session = await connect(command.flags, { screen, signal, result });
    switch (command.name) {
      case 'plan':
        return plan(session, command.operands, command.flags);
      case 'drain':
        return drain(session, command.operands, command.flags);
      case 'roll':
        return roll(session, command.operands, command.flags);
      case 'uncordon':
        return uncordon(session, command.operands, command.flags);
      case 'status':
        return status(session, command.flags);
    }
  }

  const { reason, message } = await execute().catch((error: unknown): Outcome => {
    if (error instanceof CommandError) return { reason: error.reason, message: error.message };
    if (signal.aborted) return { reason: 'interrupted', message: 'Interrupted.' };
    return { reason: 'failed', message: messageOf(error) };
  });
  const lines = message === undefined ? [] : withFlagNames(message).split('\n').map(printable);
  new Screen(stderr).print(lines);
  if (isJson) {
    const summary = { reason, ...(message !== undefined && { message: lines.join('\n') }) };
    stdout.write(`${JSON.stringify({ ...summary, ...result }, null, 2)}\n`);
  }
  return EXIT_CODES[reason];
}
