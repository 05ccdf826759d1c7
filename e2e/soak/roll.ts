import { once } from 'node:events';
import { join } from 'node:path';
import { sleep } from '@keelson/core';
import { startFaultProxy, type SimulatedNodes, type TestEnv } from '@keelson/testenv';
import type { Witness } from './checks.ts';
import { Replica } from './replica.ts';
import { withRetries, POOL } from './world.ts';

export type RollerRequest = { type: 'start' | 'finished' } | { type: 'reboot'; node: string };

const REBOOT_MS = 300;
const AIM_TIMEOUT_MS = 30_000;

/** Keeps a named roll with surge going over the pool, reboots its nodes, and checks what it reports. */
export class Roll {
  finished = 0;
  resumed = 0;
  replica!: Replica;
  readonly #nodes: SimulatedNodes;
  readonly #witness: Witness;
  #state: 'idle' | 'rolling' = 'idle';
  #isEnding = false;
  /** Of the current run. */
  #reboots: string[] = [];
  #resumedBefore = 0;

  private constructor(nodes: SimulatedNodes, witness: Witness) {
    this.#nodes = nodes;
    this.#witness = witness;
  }

  static async start(env: TestEnv, nodes: SimulatedNodes, witness: Witness): Promise<Roll> {
    const roll = new Roll(nodes, witness);
    const proxy = await startFaultProxy(env);
    roll.replica = new Replica(proxy, {
      name: 'roll',
      script: join(import.meta.dirname, 'roller.ts'),
      args: [proxy.kubeconfigPath, ...POOL],
      answer: (request) => roll.#answer(request as RollerRequest),
    });
    return roll;
  }

  /** Kills the roll just after its next write to such a path has landed, before it learns of that. */
  async kill(path: string): Promise<void> {
    const when = ({ method }: { method: string }): boolean => method !== 'GET';
    const hold = this.replica.proxy.hold({ path, when, times: 1 }, { stage: 'reply' });
    await Promise.race([hold.arrived, once(AbortSignal.timeout(AIM_TIMEOUT_MS), 'abort')]);
    this.replica.kill();
    hold.release();
  }

  /** Lets the current run finish, and starts no other. */
  async end(timeoutMs: number): Promise<void> {
    this.#isEnding = true;
    const deadline = performance.now() + timeoutMs;
    while (this.#state === 'rolling' && performance.now() < deadline) await sleep(100);
    if (this.#state === 'rolling') this.#witness.findings.convergence.add(`${this.#runId} did not finish`);
  }

  get #runId(): string {
    return `roll-${this.finished + 1}`;
  }

  async #answer(request: RollerRequest): Promise<string | undefined> {
    if (request.type === 'reboot') {
      this.#reboots.push(request.node);
      await this.#witness.checkDrained(request.node);
      withRetries(() => this.#nodes.reboot(request.node, { downMs: REBOOT_MS })).catch(() => {});
    } else if (request.type === 'finished') {
      this.#checkReboots();
      this.#state = 'idle';
      this.finished++;
    } else if (this.#state === 'rolling') this.resumed++;
    else if (this.#isEnding) return undefined;
    else {
      this.#state = 'rolling';
      this.#reboots = [];
      this.#resumedBefore = this.resumed;
    }
    return this.#runId;
  }

  /** Each node once, and one more for each kill: the hook that was running may be repeated. */
  #checkReboots(): void {
    const allowed = POOL.length + this.resumed - this.#resumedBefore;
    if (this.#reboots.length > allowed || POOL.some((node) => !this.#reboots.includes(node))) {
      this.#witness.findings.roll.add(`${this.#runId} rebooted ${this.#reboots.join(', ')}`);
    }
  }
}
