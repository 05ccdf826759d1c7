import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { type FaultProxy, startFaultProxy, type TestEnv } from '@keelson/testenv';

const RUN_EXAMPLE = join(import.meta.dirname, '../support/run-example.ts');

interface Program {
  name: string;
  script: string;
  args: string[];
  /** Makes its probe leak memory and sockets. */
  leaks?: boolean;
  /** Answers a message of the process, unless it resolves to undefined. */
  answer?: (request: unknown) => Promise<string | undefined>;
}

export interface Sample {
  heapMb: number;
  sockets: number;
}

const FLAGS = ['--installed', '--host=127.0.0.1', '--port=0', '--log-level=error'];

/** One program under test, behind its own proxy. It is restarted as a kubelet would. */
export class Replica {
  readonly program: Program;
  readonly proxy: FaultProxy;
  /** One series of samples per process. */
  readonly lives: Sample[][] = [];
  /** The last words of each process that ended for a reason other than our kill or a lost lease. */
  readonly crashes: string[] = [];
  #child: ChildProcess | undefined;
  #isStopped = false;

  constructor(proxy: FaultProxy, program: Program) {
    this.program = program;
    this.proxy = proxy;
    this.#spawn();
  }

  /** One replica of an example operator, under its own RBAC. */
  static async start(env: TestEnv, name: string, leaks: boolean): Promise<Replica> {
    const proxy = await startFaultProxy(await env.createUser({ serviceAccount: { namespace: name, name } }));
    const args = ['--kubeconfig', proxy.kubeconfigPath, ...FLAGS, '--namespace', name, name];
    return new Replica(proxy, { name, script: RUN_EXAMPLE, args, leaks });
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
    const { script, args, leaks, answer } = this.program;
    const child = fork(script, args, {
      execArgv: ['--expose-gc', '--import', new URL('probe.ts', import.meta.url).href],
      env: {
        ...process.env,
        REQUEST_TIMEOUT_MS: '4000',
        SOAK_LEAK_TO_PORT: leaks ? new URL(this.proxy.url).port : '',
      },
      silent: true,
    });
    this.#child = child;
    const samples: Sample[] = [];
    this.lives.push(samples);
    let output = '';
    const lastRequest = this.proxy.requests.at(-1);
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (text: Buffer) => (output = (output + text.toString()).slice(-16_000)));
    child.on('message', (message) => {
      // The process may have been killed by the time of the answer.
      if (typeof message !== 'number')
        void answer?.(message).then((reply) => reply === undefined || child.send(reply, () => {}));
      // Until its first request it is still loading modules, which would pass for a leak.
      else if (this.proxy.requests.at(-1) !== lastRequest)
        samples.push({ heapMb: message, sockets: this.proxy.connections.open });
    });
    child.on('close', (_code, signal) => {
      this.#child = undefined;
      if (signal !== 'SIGKILL' && !output.includes('LeadershipLostError')) this.crashes.push(output);
      if (!this.#isStopped) this.#spawn();
    });
  }
}
