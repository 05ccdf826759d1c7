import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

// Each line on its stdin lists the running processes. Stdin closes when this process exits, even on kill -9.
const REAPER = `
trap '' HUP INT TERM
while read -r line; do pids=$line; done
[ -z "$pids" ] || { kill -9 $pids; sleep 1; }
rm -rf "$0"`;

// Trades memory for CPU: by default a starting API server spends much of its time collecting garbage.
const GO_SETTINGS = { GOGC: '300' };

const QUOTED_LOG_CHARACTERS = 3000;

export interface Program {
  /** Resolves, when the program ends for any reason, to an error that quotes the end of its log. */
  readonly ended: Promise<Error>;
  kill(signal?: NodeJS.Signals): Promise<void>;
}

/** A private temporary folder and the programs that run in it. Neither outlives this process, or keeps it alive. */
export class Sandbox {
  readonly folder: string = mkdtempSync(join(tmpdir(), 'keelson-testenv-'));
  readonly #running = new Map<ChildProcess, Program>();
  readonly #reaper = spawn('/bin/sh', ['-c', REAPER, this.folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: '/usr/bin:/bin:' + process.env['PATH'] },
  });
  readonly #reaped = endOf(this.#reaper);
  #closing: Promise<void> | undefined;

  constructor() {
    this.#reaper.unref();
    (this.#reaper.stdin as Socket).unref().on('error', () => {});
  }

  start(path: string, args: readonly string[]): Program {
    if (this.#closing) throw new Error('The test environment is stopped. Start a new one.');
    const name = basename(path);
    const logPath = join(this.folder, `${name}.log`);
    const log = openSync(logPath, 'w');
    const child = spawn(path, args, {
      cwd: this.folder,
      stdio: ['ignore', log, log],
      // Out of reach of Ctrl-C, so that the parent's own clean-up still has a server to talk to.
      detached: true,
      // None of the parent's variables: ETCD_*, KUBERNETES_* and proxy settings would reconfigure it.
      env: { ...GO_SETTINGS, ...(process.arch !== 'x64' && { ETCD_UNSUPPORTED_ARCH: process.arch }) },
    });
    closeSync(log);
    child.unref();
    const ended = endOf(child).then((how) => {
      this.#running.delete(child);
      this.#tellReaper();
      return new Error(`${name} ended (${how}). The end of its log:\n${readTail(logPath)}`);
    });
    const kill = async (signal: NodeJS.Signals = 'SIGKILL'): Promise<void> => {
      child.ref();
      child.kill(signal);
      await ended;
    };
    const program = { ended, kill };
    this.#running.set(child, program);
    this.#tellReaper();
    return program;
  }

  /** Kills the programs and deletes the folder. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    await Promise.all([...this.#running.values()].map((program) => program.kill()));
    this.#reaper.ref();
    this.#reaper.stdin.end();
    await this.#reaped;
  }

  #tellReaper(): void {
    this.#reaper.stdin.write(`${[...this.#running.keys()].flatMap(({ pid }) => pid ?? []).join(' ')}\n`);
  }
}

function endOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
  });
}

function readTail(path: string): string {
  try {
    const log = readFileSync(path, 'utf8').trim();
    // etcd puts its complaint first, and pages of usage after it.
    return /^flag provided but not defined.*/.exec(log)?.[0] ?? log.slice(-QUOTED_LOG_CHARACTERS);
  } catch {
    return '';
  }
}
