import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '@keelson/cli';
import { drainRbacRules, planRbacRules, runRbacRules } from '@keelson/drain';
import { parse } from 'yaml';

const BIN = join(import.meta.dirname, '../../packages/cli/src/bin.ts');
const README = readFileSync(join(import.meta.dirname, '../../packages/cli/README.md'), 'utf8');
const RULES = {
  ...parse(/```yaml\n([^]*?)```/.exec(README)[1]),
  drain: drainRbacRules(),
  plan: planRbacRules(),
  roll: Object.values(runRbacRules({ waitForVolumeDetach: true })).flat(),
};

/** `keelson` as a user who has only the rights that the README lists for these commands. */
export async function commandWithRulesOf(env, ...commands) {
  return commandFor(await env.createUser({ rules: commands.flatMap((command) => RULES[command]) }));
}

/**
 * Runs `keelson` against one kubeconfig: in this process, or with `.spawn` in its own. Either gives a promise of
 * `{ code, stdout, stderr, json }` that also has the output so far, and `kill`.
 */
export function commandFor(target, environment = {}) {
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
        environment,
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
  return Object.assign(start(inThisProcess), {
    spawn: start(inOwnProcess),
    kubeconfigPath: target.kubeconfigPath,
  });
}

function inThisProcess(args, stdout, stderr) {
  const stop = new AbortController();
  return { exit: runCli(args, { stdout, stderr, signal: stop.signal }), kill: () => stop.abort() };
}

function inOwnProcess(args, stdout, stderr, environment) {
  const child = spawn(process.execPath, [BIN, ...args], { env: { ...process.env, ...environment } });
  child.stdout.on('data', stdout.write);
  child.stderr.on('data', stderr.write);
  return { exit: once(child, 'close').then(([code]) => code), kill: (name) => child.kill(name) };
}
