import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { type FaultProxy, startFaultProxy, type TestEnv } from '@keelson/testenv';

export const EXAMPLES: string = join(import.meta.dirname, '../../examples');

export interface Operator {
  name: string;
  namespace: string;
}

export interface Sample {
  heapMb: number;
  sockets: number;
}

const FLAGS = [
  '--leader-elect',
  '--lease-duration-ms=7000',
  '--renew-deadline-ms=5000',
  '--retry-period-ms=500',
  '--watch-idle-timeout-ms=8000',
  '--request-timeout-ms=4000',
  '--log-level=fatal',
];

/** One replica of an operator, under its own RBAC and behind its own proxy. It is restarted as a kubelet would. */
export class Replica {
  readonly operator: Operator;
  readonly proxy: FaultProxy;
  /** One series of samples per process. */
  readonly lives: Sample[][] = [];
  /** The last words of each process that ended for a reason other than our kill or a lost lease. */
  readonly crashes: string[] = [];
  readonly #leaks: boolean;
  #child: ChildProcess | undefined;
  #isStopped = false;

  private constructor(operator: Operator, proxy: FaultProxy, leaks: boolean) {
    this.operator = operator;
    this.proxy = proxy;
    this.#leaks = leaks;
    this.#spawn();
  }

  static async start(env: TestEnv, operator: Operator, leaks: boolean): Promise<Replica> {
    return new Replica(
      operator,
      await startFaultProxy(await env.createUser({ serviceAccount: operator })),
      leaks,
    );
  }

  /** When it last wrote the Lease. The leader did so most recently. */
  get renewedAtMs(): number {
    const renewal = this.proxy.requests.findLast(
      ({ method, path, status = 0 }) =>
        method !== 'GET' && path.includes('/leases') && status >= 200 && status < 300,
    );
    return renewal?.receivedAtMs ?? 0;
  }

  kill(signal: NodeJS.Signals = 'SIGKILL'): void {
    this.#child?.kill(signal);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    const closed = this.#child && once(this.#child, 'close');
    this.kill();
    await closed;
    await this.proxy.stop();
  }

  #spawn(): void {
    const child = fork(
      join(EXAMPLES, this.operator.name, 'src/main.ts'),
      ['--kubeconfig', this.proxy.kubeconfigPath, ...FLAGS],
      {
        execArgv: ['--expose-gc', '--import', new URL('probe.ts', import.meta.url).href],
        env: { ...process.env, SOAK_LEAK_TO_PORT: this.#leaks ? new URL(this.proxy.url).port : '' },
        silent: true,
      },
    );
    this.#child = child;
    const samples: Sample[] = [];
    this.lives.push(samples);
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (text: Buffer) => (output = (output + text.toString()).slice(-4000)));
    child.on('message', (heapMb: number) => samples.push({ heapMb, sockets: this.proxy.connections.open }));
    child.on('close', (_code, signal) => {
      this.#child = undefined;
      if (signal !== 'SIGKILL' && !output.includes('LeadershipLostError')) this.crashes.push(output);
      if (!this.#isStopped) this.#spawn();
    });
  }
}
