import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { onAbort, printable, untilAborted, withDeadline } from '@keelson/core/toolkit';

export interface HookOptions {
  /** Added to our own environment. */
  environment: Record<string, string | undefined>;
  /** Gets each line of output, escaped. */
  onLine: (line: string) => void;
  signal: AbortSignal;
  /** How long the command has between SIGTERM and SIGKILL. */
  killAfterMs?: number;
}

/** The command ran, and did not exit with 0. */
export class ExitError extends Error {
  readonly exitCode: number | null;

  constructor(exitCode: number | null, killedBy: string | null) {
    super(killedBy ? `was ended by ${killedBy}` : `exited with code ${exitCode}`);
    this.exitCode = exitCode;
  }
}

const KILL_AFTER_MS = 5000;
const LAST_OUTPUT_MS = 250;

/**
 * Runs a shell command, and rejects unless it exits with 0. On abort it ends the command with all that it started,
 * and settles only after that.
 */
export async function runHook(
  command: string,
  { environment, onLine, signal, killAfterMs = KILL_AFTER_MS }: HookOptions,
): Promise<void> {
  signal.throwIfAborted();
  const child = spawn(command, {
    shell: true,
    // A process group of its own, so that one signal reaches the shell's children too.
    detached: process.platform !== 'win32',
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, ...environment },
  });
  const outputs = [child.stdout, child.stderr] as Socket[];
  for (const input of outputs)
    createInterface({ input, crlfDelay: Infinity }).on('line', (line) =>
      onLine(printable(line.replaceAll('\t', '  '))),
    );
  const closed = new Promise((resolve) => child.once('close', resolve));
  const untilClosed = (timeoutMs: number): Promise<unknown> =>
    withDeadline({ timeoutMs, onTimeout: () => undefined }, (deadline) => untilAborted(closed, deadline));
  const stopListening = onAbort(signal, () => signalGroup(child, 'SIGTERM'));
  try {
    const [code, killedBy] = await untilAborted(once(child, 'exit'), signal);
    if (code !== 0) throw new ExitError(code, killedBy);
  } finally {
    stopListening();
    if (signal.aborted) {
      await untilClosed(killAfterMs);
      signalGroup(child, 'SIGKILL');
    }
    // A process that the command left in the background may hold the pipes open for ever.
    await untilClosed(LAST_OUTPUT_MS);
    for (const output of outputs) output.unref();
  }
}

function signalGroup(child: ChildProcess, name: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  try {
    process.kill(process.platform === 'win32' ? child.pid : -child.pid, name);
  } catch {
    // The group has ended already.
  }
}
