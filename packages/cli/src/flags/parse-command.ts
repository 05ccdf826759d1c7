import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { CommandError } from '../outcome.ts';
import * as flags from './flags.ts';
import { respell } from './respell.ts';
import { switchHint } from './switch-hint.ts';

export type ParsedCommand =
  | { name: 'help'; text: string }
  | { name: 'plan' | 'drain' | 'roll'; operands: string[]; flags: flags.RollFlags }
  | { name: 'uncordon'; operands: string[]; flags: flags.NodeFlags & flags.LeaseFlags }
  | { name: 'status'; flags: flags.NodeFlags & flags.LeaseFlags }
  | { name: 'types'; operands: string[]; flags: flags.TypesFlags };

interface Definition {
  summary: string;
  operands?: string;
  /** The flags, by their heading in the help. */
  groups: Record<string, flags.Flag[]>;
  notes?: string;
}

const NODES = '[NODE...]';
const COMMON = { 'Cluster:': [flags.SELECTOR, ...flags.CLUSTER] };
const DRAIN = {
  'Planning:': flags.PLANNING,
  'Draining:': flags.DRAINING,
  'As in kubectl drain:': flags.KUBECTL_DRAIN,
};
const ROLL_DEFAULTS = `A roll or decommission surges where needed, and defaults to --settle,
--ignore-daemonsets, --do-not-disrupt=wait and --timeout=1h. Turn a switch off
with =false, as in --surge=false.`;
const EXIT_CODES = 'Exit codes: 0 done, 1 failed, 2 bad usage, 3 blocked, 130 interrupted.';

const COMMANDS: Record<string, Definition> = {
  plan: {
    summary: 'Say what a roll or decommission would do',
    operands: NODES,
    groups: { ...COMMON, 'Retiring:': [flags.DECOMMISSION], ...DRAIN, 'As in roll:': flags.ROLLING },
    notes: ROLL_DEFAULTS,
  },
  drain: {
    summary: 'Drain nodes, and leave them cordoned',
    operands: NODES,
    groups: { ...COMMON, 'Retiring:': [flags.DECOMMISSION, flags.RUN], ...DRAIN },
    notes: ROLL_DEFAULTS,
  },
  roll: {
    summary: 'Drain each node, run a command, and uncordon it',
    operands: NODES,
    groups: { 'Rolling:': flags.ROLLING, ...COMMON, ...DRAIN },
    notes: `${ROLL_DEFAULTS}

Example:
  keelson roll -l pool=web --run kernel-6.12 --await-reboot \\
    --exec 'ssh "$KEELSON_NODE" sudo shutdown -r +1'`,
  },
  uncordon: {
    summary: 'Undo what drains and rolls left on nodes',
    operands: NODES,
    groups: { ...COMMON, 'Rolling:': [flags.LEASE] },
  },
  status: {
    summary: 'Show cordons, unfinished runs and unfinished surges',
    groups: { ...COMMON, 'Rolling:': [flags.LEASE] },
  },
  types: {
    summary: 'Print TypeScript for the CRDs in files or folders',
    operands: '<FILE...>',
    groups: { 'Options:': flags.TYPES },
  },
};

/** Throws a `CommandError` that names the flag. */
export async function parseCommand(args: readonly string[]): Promise<ParsedCommand> {
  let text = '';
  let chosen: Command | undefined;
  const program = new Command('keelson')
    .version(manifest.version, '--version', 'Print the version')
    .exitOverride()
    .configureOutput({ writeOut: (help) => (text += help), writeErr: (help) => (text += help) })
    .configureHelp({ subcommandTerm: (command) => command.name(), minWidthToWrap: 30 })
    .addHelpText('afterAll', `\n${EXIT_CODES}`);
  for (const [name, definition] of Object.entries(COMMANDS)) {
    const command = define(program.command(name), definition);
    command.action(() => void (chosen = command));
  }
  const options = program.commands.find((command) => command.name() === args[0])?.options ?? [];
  try {
    program.parse(respell(args, options), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return { name: 'help', text };
    const isHelp = error.code === 'commander.help';
    throw new CommandError('usage', isHelp ? text.trimEnd() : `${text.replace(/^error: /, '')}See --help.`);
  }
  const parsed = { name: chosen?.name(), operands: chosen?.args, flags: chosen?.opts() } as ParsedCommand;
  return check(parsed);
}

/** For a command line that cannot be parsed, but whose error is still wanted as JSON. */
export function asksForJson(args: readonly string[]): boolean {
  return args.some(
    (arg, index) =>
      /^(-o=?|--output=)json$/.test(arg) || (/^(-o|--output)$/.test(arg) && args[index + 1] === 'json'),
  );
}

function define(command: Command, { summary, operands, groups, notes }: Definition): Command {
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

function check(command: ParsedCommand): ParsedCommand {
  if (command.name === 'help' || command.name === 'status' || command.name === 'types') return command;
  const { operands, flags: given } = command;
  if (operands.length === 0 && given.selector === undefined)
    throw new CommandError('usage', 'Name the nodes, or give --selector.');
  if (operands.length > 0 && given.selector !== undefined)
    throw new CommandError(
      'usage',
      `Name the nodes, or give --selector, but not both.${switchHint(operands)}`,
    );
  if (command.name === 'roll') {
    const { run, exec } = command.flags;
    const missing = [run === undefined && '--run ID', exec === undefined && '--exec COMMAND'].filter(Boolean);
    if (missing.length > 0)
      throw new CommandError(
        'usage',
        `roll needs ${missing.join(' and ')}. To only see what it would do, use plan.`,
      );
  }
  return { ...command, operands: operands.map((name) => name.replace(/^(nodes?|no)\//, '')) };
}
