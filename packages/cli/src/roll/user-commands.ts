import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { messageOf, withDeadline } from '@keelson/core/toolkit';
import type { DrainNodesOptions } from '@keelson/drain';
import type { RollFlags } from '../flags/flags.ts';
import type { Session } from '../session.ts';
import { ExitError, runHook } from './hook.ts';

const DEFAULT_TIMEOUT_MS = 3_600_000;
// The shell's codes for a command that it cannot run, and cannot find.
const CANNOT_RUN = [126, 127];

/** Runs the commands of `--exec` and `--before`. */
export class UserCommands {
  readonly #session: Session;
  readonly #flags: RollFlags;
  readonly #timeoutMs: number | undefined;
  readonly #running = new Set<Promise<void>>();
  /** By node: what `--before` last printed. It is asked again and again, and only news is shown. */
  readonly #lastAnswer = new Map<string, string>();

  constructor(session: Session, flags: RollFlags) {
    this.#session = session;
    this.#flags = flags;
    this.#timeoutMs = (flags.execTimeout ?? DEFAULT_TIMEOUT_MS) || undefined;
  }

  hook(): Pick<DrainNodesOptions, 'onDrained' | 'hookTimeoutMs'> {
    return {
      hookTimeoutMs: this.#timeoutMs,
      onDrained: (node, { signal }) =>
        this.#run(this.#flags.exec ?? '', node, (line) => this.#print(node, [line]), signal).catch(
          (cause: unknown) => {
            throw new Error(`The command for node ${node} ${messageOf(cause)}. The node stays cordoned.`, {
              cause,
            });
          },
        ),
    };
  }

  /** Whether `--before` agrees. A check that hangs says no, and one that cannot be run is an error. */
  async mayGo(node: string, signal: AbortSignal): Promise<boolean> {
    const { before } = this.#flags;
    if (before === undefined) return true;
    const lines: string[] = [];
    try {
      return await withDeadline({ signal, timeoutMs: this.#timeoutMs, onTimeout: () => false }, (deadline) =>
        this.#run(before, node, (line) => lines.push(line), deadline).then(() => true),
      );
    } catch (cause) {
      if (!(cause instanceof ExitError)) throw cause;
      if (CANNOT_RUN.includes(cause.exitCode ?? 0))
        throw new Error(`The --before command ${cause.message}, so the shell could not run it.`, { cause });
      lines.push(`--before ${cause.message}. Waiting until it exits with 0.`);
      return false;
    } finally {
      if (lines.join() !== this.#lastAnswer.get(node)) this.#print(node, lines);
      this.#lastAnswer.set(node, lines.join());
    }
  }

  async untilEnded(): Promise<void> {
    await Promise.allSettled(this.#running);
  }

  #run(command: string, node: string, onLine: (line: string) => void, signal: AbortSignal): Promise<void> {
    const { context } = this.#session;
    const variables = { KEELSON_NODE: node, KEELSON_RUN: this.#flags.run, KEELSON_CONTEXT: context.name };
    const run = (pinned: { KUBECONFIG?: string }): Promise<void> =>
      runHook(command, { environment: { ...variables, ...pinned }, onLine, signal });
    const running = context.inCluster
      ? run({})
      : withPinnedContext(context.name, this.#flags.kubeconfig, run);
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  #print(node: string, lines: string[]): void {
    const { screen } = this.#session;
    screen.print(lines.map((line) => screen.paint('dim', `${node} | ${line}`)));
  }
}

/** Of several kubeconfigs the first names the current context. So no credentials need to be copied to pin it. */
async function withPinnedContext(
  context: string,
  kubeconfig: string | undefined,
  work: (environment: { KUBECONFIG: string }) => Promise<void>,
): Promise<void> {
  const listed = (process.env['KUBECONFIG'] || join(homedir(), '.kube', 'config')).split(delimiter);
  const files = (kubeconfig ? [kubeconfig] : listed.filter(Boolean)).map((file) => resolve(file));
  const folder = await mkdtemp(join(tmpdir(), 'keelson-context-'));
  try {
    const pin = join(folder, 'config');
    await writeFile(pin, JSON.stringify({ apiVersion: 'v1', kind: 'Config', 'current-context': context }));
    await work({ KUBECONFIG: [pin, ...files].join(delimiter) });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
