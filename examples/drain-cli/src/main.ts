import { createClient, loadKubeConfig, messageOf, printable } from '@keelson/core';
import { type Command, parseCommand, USAGE } from './flags.ts';
import { EXIT, run } from './run.ts';

process.exitCode = await main(process.argv.slice(2));

async function main(args: string[]): Promise<number> {
  let command: Command;
  try {
    command = parseCommand(args);
  } catch (error) {
    console.error(`${printable(messageOf(error))}\nSee --help.`);
    return EXIT.usage;
  }
  if (command.help) {
    process.stdout.write(USAGE);
    return EXIT.done;
  }
  // The first Ctrl-C lets the drain put things back; the second ends the process.
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort());
  // A closed pipe, as with `| head`, must not kill a drain half-way.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    const kubeConfig = await loadKubeConfig({ path: command.kubeconfig, context: command.context });
    const client = createClient(kubeConfig, { userAgent: 'keelson-drain-cli' });
    return await run(client, command, stop.signal);
  } catch (error) {
    console.error(stop.signal.aborted ? 'Interrupted.' : printable(messageOf(error)));
    return stop.signal.aborted ? EXIT.interrupted : EXIT.failed;
  }
}
