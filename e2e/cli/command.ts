import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { runCli } from '@keelson/cli';

const BIN = join(import.meta.dirname, '../../packages/cli/src/bin.ts');

/**
 * Runs `keelson` against one kubeconfig: in this process, or with `.spawn` in its own. Either gives a promise of
 * `{ code, stdout, stderr, json }` that also has the output so far, and `kill`.
 */
export function commandFor(target) {
  const start =
    (launch) =>
    (...args) => {
      const output = { stdout: '', stderr: '' };
      const writer = (name) => ({ write: (text) => void (running[name] = output[name] += text) });
      const { promise: running, resolve } = Promise.withResolvers();
      const { exit, kill } = launch(
        [...args, '--kubeconfig', target.kubeconfigPath],
        writer('stdout'),
        writer('stderr'),
      );
      resolve(
        exit.then((code) => ({
          code,
          ...output,
          json: output.stdout.startsWith('{') ? JSON.parse(output.stdout) : undefined,
        })),
      );
      return Object.assign(running, output, { kill });
    };
  return Object.assign(start(inThisProcess), { spawn: start(inOwnProcess) });
}

function inThisProcess(args, stdout, stderr) {
  const stop = new AbortController();
  return { exit: runCli(args, { stdout, stderr, signal: stop.signal }), kill: () => stop.abort() };
}

function inOwnProcess(args, stdout, stderr) {
  const child = spawn(process.execPath, [BIN, ...args]);
  child.stdout.on('data', stdout.write);
  child.stderr.on('data', stderr.write);
  return { exit: once(child, 'close').then(([code]) => code), kill: (name) => child.kill(name) };
}
