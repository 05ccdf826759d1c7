import { createClient, messageOf, printable, quote } from '@keelson/core';
import type { KubeConfig } from '@kubernetes/client-node';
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
    const client = createClient(await loadKubeConfig(command), { userAgent: 'keelson-drain-cli' });
    return await run(client, command, stop.signal);
  } catch (error) {
    console.error(stop.signal.aborted ? 'Interrupted.' : printable(messageOf(error)));
    return stop.signal.aborted ? EXIT.interrupted : EXIT.failed;
  }
}

async function loadKubeConfig({ kubeconfig, context }: Command): Promise<KubeConfig> {
  // Loaded late, so that --help and a mistyped flag answer at once.
  const kubeConfig = new (await import('@kubernetes/client-node')).KubeConfig();
  try {
    if (kubeconfig === undefined) kubeConfig.loadFromDefault();
    else kubeConfig.loadFromFile(kubeconfig);
  } catch (error) {
    // After its first line, a YAML error quotes the file, tokens and all.
    throw new Error(`Could not read the kubeconfig: ${messageOf(error).split('\n')[0]}`);
  }
  if (context !== undefined) {
    if (!kubeConfig.getContextObject(context))
      throw new Error(`The kubeconfig has no context ${quote(context)}.`);
    kubeConfig.setCurrentContext(context);
  }
  return kubeConfig;
}
