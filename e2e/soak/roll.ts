import { once } from 'node:events';
import { join } from 'node:path';
import { isNotFound, type KubeClient, keyOf, Nodes, sleep } from '@keelson/core';
import { startFaultProxy, type SimulatedNodes, type TestEnv } from '@keelson/testenv';
import type { Witness } from './checks.ts';
import { Replica } from './replica.ts';
import { poolNode, POOL_SELECTOR, withRetries } from './world.ts';

export type RollerRequest = { type: 'start' | 'finished' } | { type: 'hook'; node: string };

const DOWN_MS = 300;
const AIM_TIMEOUT_MS = 30_000;

/** Keeps named rolls with surge going over the pool, and checks what they report. They replace and reboot in turn. */
export class Roll {
  finished = 0;
  resumed = 0;
  replaced = 0;
  replica!: Replica;
  readonly #client: KubeClient;
  readonly #nodes: SimulatedNodes;
  readonly #witness: Witness;
  #state: 'idle' | 'rolling' = 'idle';
  #isEnding = false;
  /** Of the current run, as UIDs: the nodes that it began with, and those that its hook ran for. */
  #due: string[] = [];
  #hooks: string[] = [];
  #resumedBefore = 0;

  private constructor(client: KubeClient, nodes: SimulatedNodes, witness: Witness) {
    this.#client = client;
    this.#nodes = nodes;
    this.#witness = witness;
  }

  static async start(env: TestEnv, nodes: SimulatedNodes, witness: Witness): Promise<Roll> {
    const roll = new Roll(env.client, nodes, witness);
    const proxy = await startFaultProxy(env);
    roll.replica = new Replica(proxy, {
      name: 'roll',
      script: join(import.meta.dirname, 'roller.ts'),
      args: [proxy.kubeconfigPath],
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
    if (request.type === 'hook') {
      await this.#witness.checkDrained(request.node);
      await this.#takeDown(request.node);
    } else if (request.type === 'finished') {
      this.#checkHooks();
      this.#state = 'idle';
      this.finished++;
    } else if (this.#state === 'rolling') this.resumed++;
    else if (this.#isEnding) return undefined;
    else {
      this.#state = 'rolling';
      this.#due = [...(await this.#listPool()).values()];
      this.#hooks = [];
      this.#resumedBefore = this.resumed;
    }
    return this.#runId;
  }

  /** Like a real hook, it returns before the node is back or replaced. */
  async #takeDown(name: string): Promise<void> {
    const uid = (await this.#listPool()).get(name) ?? '';
    const isRepeat = this.#hooks.includes(uid);
    this.#hooks.push(uid);
    if (this.finished % 2 === 1)
      withRetries(() => this.#nodes.reboot(name, { downMs: DOWN_MS })).catch(() => {});
    else if (!isRepeat) this.#replace(name).catch(() => {});
  }

  async #replace(name: string): Promise<void> {
    const remove = (): Promise<unknown> =>
      this.#client
        .delete(Nodes, { name })
        .catch((error: unknown) => isNotFound(error) || Promise.reject(error));
    await withRetries(remove);
    await sleep(DOWN_MS);
    // Now and then the new node has the old one's name.
    const next = ++this.replaced % 4 === 2 ? name : `r${this.replaced}-new`;
    await withRetries(() => this.#nodes.addNode(poolNode(next)));
  }

  /** UIDs by name. */
  async #listPool(): Promise<Map<string, string>> {
    const { items } = await withRetries(() => this.#client.list(Nodes, { labelSelector: POOL_SELECTOR }));
    return new Map(items.map((node) => [keyOf(node).name, node.metadata?.uid ?? '']));
  }

  /** Each node once and no new one, and one more for each kill: the hook that was running may be repeated. */
  #checkHooks(): void {
    const [due, hooks] = [this.#due, this.#hooks];
    const allowed = due.length + this.resumed - this.#resumedBefore;
    if (
      hooks.length > allowed ||
      new Set(hooks).size !== due.length ||
      due.some((uid) => !hooks.includes(uid))
    )
      this.#witness.findings.roll.add(
        `${this.#runId} was due for ${due.join(', ')}, and ran for ${hooks.join(', ')}`,
      );
  }
}
