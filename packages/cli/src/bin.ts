#!/usr/bin/env node
// The first signal lets the command put things back. The same signal again ends the process.
const stop = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => stop.abort());
// A closed pipe, as with `| head`, must not kill a drain half way.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
// Loaded after the handlers are in place, so that an early signal still gets its JSON.
const { runCli } = await import('./index.ts');
process.exitCode = await runCli(process.argv.slice(2), { signal: stop.signal });
