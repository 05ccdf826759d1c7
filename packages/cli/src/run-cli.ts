import type { Abortable, Writer } from '@keelson/core';
import { messageOf, printable, shortList } from '@keelson/core/toolkit';
import { NodeNotFoundError } from '@keelson/drain';
import { asksForJson, parseCommand } from './flags/parse-command.ts';
import { switchHint } from './flags/switch-hint.ts';
import { CommandError, EXIT_CODES, type Outcome } from './outcome.ts';
import { Screen } from './output/screen.ts';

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
    const parsed = await parseCommand(args);
    isJson = 'flags' in parsed && parsed.flags['output'] === 'json';
    if ('help' in parsed) {
      stdout.write(parsed.help);
      return { reason: 'done' };
    }
    const screen = new Screen(isJson ? stderr : stdout);
    return parsed.command.run({ result, screen, signal, stdout }, parsed.operands, parsed.flags as never);
  }

  const { reason, message } = await execute().catch((error: unknown): Outcome => {
    if (error instanceof CommandError) return { reason: error.reason, message: error.message };
    if (error instanceof NodeNotFoundError) {
      const hint = switchHint(error.nodes) || ' Check the name and the context, or pass --ignore-missing.';
      return { reason: 'not-found', message: `Node not found: ${shortList(error.nodes)}.${hint}` };
    }
    if (signal.aborted) return { reason: 'interrupted', message: 'Interrupted.' };
    return { reason: 'failed', message: messageOf(error) };
  });
  const lines = message === undefined ? [] : message.split('\n').map(printable);
  new Screen(stderr).print(lines);
  if (isJson) {
    const summary = { reason, ...(message !== undefined && { message: lines.join('\n') }) };
    stdout.write(`${JSON.stringify({ ...summary, ...result }, null, 2)}\n`);
  }
  return EXIT_CODES[reason];
}
