import { KubeError, sleep } from '@keelson/core';
import { vi } from 'vitest';
import { drainNodes, DrainNodesError } from '../../src/index.ts';
import { settle, startFakeTime } from '../fake-time.ts';
import { createDice } from '../dice.ts';
import { createScriptedClient, unavailable } from '../scripted-client.ts';
import { cordonOf, GUARD, Pool } from './pool.ts';

export const TOO_MANY_OUT = 'more than maxUnavailable nodes were out by its doing';
export const IGNORED_OTHERS = 'it took a node out while others took the slots';
export const HOOK_ON_LEAVING = 'a hook ran on a node that was being removed';
export const SCALED_DOWN = 'an autoscaler could remove a node during its hook';
export const ROLLED_NEW = 'it rolled a node that joined after it began';
const TWO_HOOKS = 'two hooks ran on one node at once';

// A watch lags by less than this, so a run knows whatever is older.
const KNOWN_AFTER_MS = 5000;
const MAX_CALLS = 4;

/** What a test may take out: `options` and `client` change those of each call, and `onKill` runs at each kill. */
export interface Sabotage {
  options?: object;
  client?: (client, runId) => object;
  onKill?: (pool) => void;
}

/** Plays one seeded roll. `broken` lists the invariants that it broke, and `seen` what happened in it. */
export async function playRoll(seed: number, sabotage: Sabotage = {}) {
  startFakeTime();
  const roll = new Roll(seed, sabotage);
  try {
    await settle(roll.play());
    return { broken: [...roll.broken], seen: roll.seen };
  } finally {
    roll.pool.stop();
    vi.restoreAllMocks();
    vi.useRealTimers();
  }
}

class Roll {
  pool = new Pool();
  broken = new Set<string>();
  seen = new Set<string>();
  /** By run ID: how long the store's history was when its record was first written. */
  #began = new Map();
  #dice;
  #sabotage;
  #limit;
  #zones;
  #hook;

  constructor(seed, sabotage) {
    const dice = (this.#dice = createDice(seed));
    // The product's own jitter follows the seed too.
    vi.spyOn(Math, 'random').mockImplementation(createDice(-seed).next);
    this.#sabotage = sabotage;
    this.#limit = dice.pick(1, 1, 2, 3);
    this.#zones = dice.pick(['a'], ['a'], ['a', 'b']);
    this.#hook = dice.pick('late reboot', 'whole reboot', 'delete', 'delete');
    for (let count = 3 + dice.upTo(3); count > 0; count--)
      this.pool.join(dice.pick(...this.#zones), { isOriginal: true });
    this.pool.listeners.add(() => this.#check(this.pool.history.at(-1)));
  }

  async play() {
    const dice = this.#dice;
    for (const disturb of [this.#scaleDown, this.#scaleDown, this.#cordonByHand, this.#scaleUp])
      if (dice.chance(0.2)) this.pool.after(dice.upTo(100_000), disturb);
    const runId = dice.pick('one', 'one', 'one', undefined);
    const runs = [this.#run(runId, 0)];
    if (dice.chance(0.35)) {
      this.seen.add('a rival');
      runs.push(this.#run(dice.pick(runId, 'two', undefined), dice.pick(0, dice.upTo(100_000))));
    }
    if (!(await Promise.all(runs)).every(Boolean)) return;
    this.seen.add('finished');
    const marks = this.pool.all('nodes').filter(({ metadata }) => !metadata.deletionTimestamp);
    if (/run:|keelson.dev\/(run"|pending|scale)|do-not-disrupt/.test(JSON.stringify(marks)))
      this.broken.add('it ended well, and left marks');
  }

  /** Calls again after each kill or failure, as a Job does. Resolves to whether a call ended well. */
  async #run(runId, delayMs) {
    await sleep(delayMs);
    for (let calls = 0; calls < MAX_CALLS; calls++) {
      if (await this.#call(runId)) return true;
      await sleep(this.#dice.upTo(60_000));
    }
    return false;
  }

  async #call(runId) {
    const { pool } = this;
    const dice = this.#dice;
    const stop = new AbortController();
    const id = runId ?? 'unnamed';
    const client = createScriptedClient(pool, this.#script(stop));
    const machines = pool.all('nodes').map(({ metadata }) => pool.machineOf(metadata.name));
    try {
      const { nodes } = await drainNodes(
        { ...client, ...this.#sabotage.client?.(client, id) },
        machines.map(({ name }) => name),
        {
          runId,
          maxUnavailable: this.#limit,
          pool: 'pool=main',
          groupBy: this.#zones.length > 1 ? 'zone' : undefined,
          ignoreMissing: true,
          awaitReboot: this.#hook !== 'whole reboot',
          onFailure: dice.pick('stop', 'continue'),
          beforeNode: dice.chance(0.2) ? () => dice.chance(0.3) : undefined,
          recoveryTimeoutMs: 120_000,
          leaseDurationMs: 30_000,
          signal: stop.signal,
          onDrained: (name, { signal }) => this.#onDrained(pool.machineOf(name), id, signal),
          ...this.#sabotage.options,
        },
      );
      for (const { node, outcome, skipped, replacedBy } of nodes) {
        this.seen.add(replacedBy ? 'replaced' : (skipped ?? outcome));
        const wasRolled = [...pool.machines.values()].some(
          ({ name, hooks }) => name === node && hooks.includes(id),
        );
        if (outcome === 'drained' && !wasRolled) this.broken.add('it reported a node whose hook never ran');
      }
      return !stop.signal.aborted;
    } catch (error) {
      if (stop.signal.aborted) return false;
      if (!(error instanceof DrainNodesError)) throw error;
      for (const { code } of error.report.nodes) if (code) this.seen.add(code);
      if (error.report.stalledBy) this.seen.add('stalled');
      return false;
    }
  }

  /** Requests are slow or lost, the process may be cut off for longer than its Lease, and killed at any request. */
  #script(stop) {
    const dice = this.#dice;
    let requestsLeft = dice.chance(0.45) ? 1 + dice.upTo(120) : Infinity;
    const cutOffAt = dice.chance(0.15) ? Date.now() + dice.upTo(60_000) : Infinity;
    return ({ verb }) => {
      if (requestsLeft-- === 0) {
        this.seen.add('killed');
        // After this request, which still lands.
        queueMicrotask(() => (stop.abort(), this.#sabotage.onKill?.(this.pool)));
      } else if (requestsLeft < 0) return { error: new KubeError({ code: 400, message: 'killed' }) };
      if (Date.now() >= cutOffAt && Date.now() < cutOffAt + 70_000) return { error: unavailable() };
      if (verb === 'watch') return { lagMs: dice.pick(0, 0, 100) };
      return { requestMs: 1 + dice.upTo(200), isReplyLost: dice.chance(0.02) };
    };
  }

  async #onDrained(machine, id, signal) {
    const { pool } = this;
    const dice = this.#dice;
    // It vanished since the run last looked.
    if (!machine) return;
    const node = pool.nodeOf(machine);
    if (cordonOf(node) !== `run:${id}`) this.broken.add("a hook ran under another's cordon");
    if (Date.now() - (machine.leavingSince ?? Infinity) > KNOWN_AFTER_MS) this.broken.add(HOOK_ON_LEAVING);
    if (node.metadata.annotations[GUARD] !== 'true') this.broken.add(SCALED_DOWN);
    if (machine.hookSignal?.aborted === false) this.broken.add(TWO_HOOKS);
    machine.hooks.push(id);
    machine.hookSignal = signal;
    try {
      await sleep(dice.upTo(3000), { signal });
      if (dice.chance(0.04)) throw new Error('The hook failed at once.');
      if (this.#hook === 'delete') this.#replace(machine);
      else if (this.#hook === 'late reboot') void pool.reboot(machine, 20_000, 1000 + dice.upTo(20_000));
      else await pool.reboot(machine, 0, 1000 + dice.upTo(20_000));
      if (dice.chance(0.04)) throw new Error('The hook failed after its work.');
    } finally {
      if (machine.hookSignal === signal) machine.hookSignal = undefined;
    }
  }

  #replace(machine) {
    const { pool } = this;
    const dice = this.#dice;
    if (machine.isDoomed || !pool.nodeOf(machine)) return;
    machine.isDoomed = true;
    const delayMs = dice.pick(0, 10_000);
    pool.after(delayMs, () => pool.terminate(machine, dice.pick(0, 0, 10_000)));
    const wanted = dice.chance(0.3) ? machine.name : '';
    for (let count = dice.pick(0, 1, 1, 1, 1, 1, 1, 1, 1, 2); count > 0; count--) {
      const joinMs = delayMs + dice.pick(1000, 15_000, 15_000, 15_000, 15_000, 40_000, 150_000);
      pool.after(joinMs, () => pool.join(machine.zone, { bootMs: 1 + dice.upTo(10_000), wanted }));
    }
  }

  /** It takes any node, as a spot interruption does, and now and then thinks better of it. */
  #scaleDown = () => {
    const { pool } = this;
    const dice = this.#dice;
    const machine = pool.machineOf(dice.pick(...pool.all('nodes'))?.metadata.name);
    if (!machine || machine.leavingSince) return;
    machine.leavingSince = Date.now();
    if (dice.chance(0.3)) return pool.terminate(machine, 1 + dice.upTo(60_000));
    pool.taintForRemoval(machine, dice.pick(0, 1));
    const relent = () => ((machine.leavingSince = undefined), pool.untaint(machine));
    pool.after(1 + dice.upTo(60_000), dice.chance(0.25) ? relent : () => pool.terminate(machine));
  };

  #scaleUp = () => this.pool.join(this.#dice.pick(...this.#zones), { bootMs: 5000 });

  #cordonByHand = () => {
    const { pool } = this;
    const machine = pool.machineOf(this.#dice.pick(...pool.all('nodes'))?.metadata.name);
    if (!machine || cordonOf(pool.nodeOf(machine))) return;
    machine.cordonedSince = Date.now();
    pool.change(machine, { spec: { unschedulable: true } });
    pool.after(10_000 + this.#dice.upTo(200_000), () => {
      machine.cordonedSince = undefined;
      pool.change(machine, { spec: { unschedulable: null } });
    });
  };

  #check({ plural, object, previous }) {
    const { pool } = this;
    const id = object.metadata.labels?.['drain.keelson.dev/run'];
    if (plural === 'leases' && !this.#began.has(id)) this.#began.set(id, pool.history.length);
    if (plural !== 'nodes') return;
    const machine = pool.machines.get(object.metadata.uid);
    const out = pool.outByRuns(this.#zones.length > 1);
    if (out > this.#limit) this.broken.add(TOO_MANY_OUT);
    if (machine.cordonedSince && !cordonOf(object)) this.broken.add("it lifted another's cordon");
    const runId = /^run:(.*)/.exec(cordonOf(object) ?? '')?.[1];
    if (!runId || cordonOf(previous)) return;
    if (runId !== 'unnamed' && machine.joinedIn > this.#began.get(runId)) this.broken.add(ROLLED_NEW);
    const takenByOthers = [...pool.machines.values()].filter(
      (other) =>
        other.isOriginal &&
        !other.isDoomed &&
        pool.nodeOf(other) &&
        !cordonOf(pool.nodeOf(other))?.startsWith('run:') &&
        Date.now() - (other.leavingSince ?? other.cordonedSince ?? Infinity) > KNOWN_AFTER_MS,
    );
    if (machine.hasServed && out + takenByOthers.length > this.#limit) this.broken.add(IGNORED_OTHERS);
  }
}
