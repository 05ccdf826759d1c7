import { Command as Parser, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { COMMANDS } from '../commands/all.ts';
import type { Command } from '../commands/command.ts';
import { CommandError } from '../outcome.ts';
import { commandFirst, respell } from './respell.ts';

export type ParsedCommand =
  | { help: string }
  | { name: string; command: Command<never>; operands: string[]; flags: Record<string, unknown> };

const HELP_END = `Turn a switch off with =false, as in --surge=false.
Exit codes: 0 done, 1 failed, 2 bad usage, 3 blocked, 130 interrupted.`;

/** Throws a `CommandError` that names the flag. */
export async function parseCommand(given: readonly string[]): Promise<ParsedCommand> {
  const args = commandFirst(given);
  let text = '';
  let chosen: Extract<ParsedCommand, { name: string }> | undefined;
  const program = new Parser('keelson')
    .version(manifest.version, '--version', 'Print the version')
    .exitOverride()
    .configureOutput({ writeOut: (help) => (text += help), writeErr: (help) => (text += help) })
    .configureHelp({ subcommandTerm: (command) => command.name(), minWidthToWrap: 30 })
    .addHelpText('afterAll', `\n${HELP_END}`);
  for (const [name, command] of Object.entries(COMMANDS)) {
    const parser = define(program.command(name), command);
    parser.action(() => void (chosen = { name, command, operands: parser.args, flags: parser.opts() }));
  }
  const options = program.commands.find((command) => command.name() === args[0])?.options ?? [];
  try {
    program.parse(respell(args, options), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return { help: text };
    const isHelp = error.code === 'commander.help';
    throw new CommandError('usage', isHelp ? text.trimEnd() : `${text.replace(/^error: /, '')}See --help.`);
  }
  chosen?.command.check?.(chosen.operands, chosen.flags as never);
  return chosen ?? { help: program.helpInformation() };
}

/** For a command line that cannot be parsed, but whose error is still wanted as JSON. */
export function asksForJson(args: readonly string[]): boolean {
  return args.some(
    (arg, index) =>
      /^(-o=?|--output=)json$/.test(arg) || (/^(-o|--output)$/.test(arg) && args[index + 1] === 'json'),
  );
}

function define(command: Parser, { summary, operands, groups, notes }: Command<never>): Parser {
  command.description(summary);
  if (operands) command.argument(operands);
  if (notes) command.addHelpText('after', `\n${notes}`);
  for (const [heading, members] of Object.entries(groups)) {
    for (const { syntax, help, parse } of members) {
      const option = command.createOption(syntax, help).helpGroup(heading);
      if (parse) option.argParser((text, earlier) => accumulate(earlier, parse(text, `--${option.name()}`)));
      command.addOption(option);
      if (!option.required) command.addOption(command.createOption(`--no-${option.name()}`).hideHelp());
    }
  }
  return command;
}

/** A list flag adds up when it is repeated. Of any other flag, the last value counts. */
function accumulate(earlier: unknown, value: unknown): unknown {
  return Array.isArray(earlier) ? earlier.concat(value) : value;
}
