import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { until } from './until.ts';

export interface OperatorProcess {
  readonly child: ChildProcess;
  /** All that it has printed. */
  readonly log: string;
  readonly exitCode: Promise<number | null>;
  /** Rejects if the process ends first. */
  logged(text: string): Promise<void>;
  /** Sends SIGTERM, and resolves to the exit code. */
  stop(): Promise<number | null>;
}

/** An example operator, by the name of its folder, as its Deployment runs it but with a short lease. */
export function startExample(name: string, kubeconfigPath: string, ...flags: string[]): OperatorProcess {
  const installed = ['--installed', '--port=0', `--namespace=${name}`];
  return startOperator(
    join(import.meta.dirname, 'run-example.ts'),
    kubeconfigPath,
    ...installed,
    ...flags,
    name,
  );
}

/** Runs a script that calls `runOperator`, on loopback and against the given cluster only. */
export function startOperator(script: string, kubeconfigPath: string, ...flags: string[]): OperatorProcess {
  const child = spawn(process.execPath, [
    script,
    '--kubeconfig',
    kubeconfigPath,
    '--host=127.0.0.1',
    ...flags,
  ]);
  const operator = {
    child,
    log: '',
    exitCode: once(child, 'close').then(([code]) => code as number | null),
    async logged(text: string) {
      await until(() => operator.log.includes(text) || child.stderr.closed);
      if (!operator.log.includes(text)) throw new Error(`The operator has ended:\n${operator.log}`);
    },
    stop() {
      child.kill('SIGTERM');
      return operator.exitCode;
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (operator.log += text));
  return operator;
}
