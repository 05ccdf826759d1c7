import { join } from 'node:path';
import { createScope, sleep } from '@keelson/core';
import { simulateNodes, startTestEnv, type TestEnv } from '@keelson/testenv';
import { type Findings, findUnsettled, growthOf, Witness } from './checks.ts';
import { ENDS_PROCESSES, FAULTS } from './faults.ts';
import { Random } from './random.ts';
import { EXAMPLES, type Operator, Replica } from './replica.ts';
import { sabotage } from './sabotage.ts';
import { NODES, patiently, World } from './world.ts';

export interface SoakOptions {
  seed: string;
  /** Faults come in rounds of each kind once. No round starts after this long. */
  seconds: number;
  /** In place of faults, break every promise on purpose. */
  sabotage?: boolean;
  log?: (line: string) => void;
}

export interface SoakResult {
  findings: Findings;
  /** What happened, so that a run in which nothing did cannot pass for a good one. */
  counts: {
    faults: number;
    evictions: number;
    adoptions: number;
    processes: number;
    heapGrowthMb: number;
    socketGrowth: number;
  };
}

const OPERATORS: Operator[] = [
  { name: 'node-maintenance-operator', namespace: 'node-maintenance' },
  { name: 'cloneset-controller', namespace: 'cloneset' },
];
const CONVERGENCE_MS = 180_000;
const SABOTAGE_SAMPLES = 15;

/** Runs both example operators, two replicas each, under seeded faults. The seed fixes the choices, not the timing. */
export async function soak(options: SoakOptions): Promise<SoakResult> {
  const env = await startTestEnv({ controllerManager: true, scheduler: true });
  const scope = createScope();
  const replicas: Replica[] = [];
  try {
    await simulateNodes(env.client, {
      nodes: NODES,
      readyAfterMs: 300,
      terminateAfterMs: 200,
      signal: scope.signal,
    });
    await env.apply(OPERATORS.map(({ name }) => join(EXAMPLES, name, 'manifests')));
    for (const operator of [...OPERATORS, ...OPERATORS])
      replicas.push(await Replica.start(env, operator, options.sabotage === true));
    const world = new World(env.client, new Random(`${options.seed}/world`));
    await world.populate();
    await world.toggleMaintenance('n6');
    const unsettled = await untilSettled(world, CONVERGENCE_MS);
    if (unsettled.length > 0) throw new Error(`The cluster did not come up: ${unsettled.join('; ')}`);

    const witness = new Witness();
    const following = witness.follow(env.client, scope.signal);
    while (!witness.isSynced) await Promise.race([following, sleep(50)]);
    let faults = 0;
    if (options.sabotage) {
      while (!replicas.flatMap(({ lives }) => lives).some(({ length }) => length >= SABOTAGE_SAMPLES))
        await sleep(200);
      await sabotage(world, replicas);
    } else {
      faults = await disturb(env, replicas, world, witness, options);
    }
    options.log?.('Waiting for everything to converge');
    await Promise.all(replicas.map(({ proxy }) => proxy.clear()));
    for (const problem of await untilSettled(world, options.sabotage ? 5000 : CONVERGENCE_MS))
      witness.findings.convergence.add(problem);
    await witness.checkTaints(world);
    scope.close();
    await following;
    witness.checkEvictions();
    witness.checkProcesses(replicas);

    const lives = replicas.flatMap((replica) => replica.lives);
    const growth = (measure: 'heapMb' | 'sockets'): number =>
      Number(Math.max(0, ...lives.map((samples) => growthOf(samples, measure))).toFixed(1));
    const { findings, evictions, adoptions } = witness;
    return {
      findings,
      counts: {
        faults,
        evictions: evictions.size,
        adoptions,
        processes: lives.length,
        heapGrowthMb: growth('heapMb'),
        socketGrowth: growth('sockets'),
      },
    };
  } finally {
    scope.close();
    await Promise.all(replicas.map((replica) => replica.stop()));
    await env.stop();
  }
}

/** Injects faults while people keep changing the cluster. Resolves to the number of faults. */
async function disturb(
  env: TestEnv,
  replicas: Replica[],
  world: World,
  witness: Witness,
  { seed, seconds, log }: SoakOptions,
): Promise<number> {
  const random = new Random(`${seed}/faults`);
  const start = performance.now();
  const elapsed = (): number => (performance.now() - start) / 1000;
  const state = { faults: 0, isOver: false };
  const inject = async (): Promise<void> => {
    do {
      // After the first third no process is ended on purpose, since a restart would hide a leak.
      const kinds = Object.entries(FAULTS).filter(
        ([name]) => elapsed() <= seconds / 3 || !ENDS_PROCESSES.includes(name) || state.faults === 0,
      );
      for (const [name, fault] of random.shuffle(kinds)) {
        await sleep(random.between(1500, 4500));
        const operator = random.pick(OPERATORS);
        const leader = replicas
          .filter((replica) => replica.operator === operator)
          .reduce((a, b) => (a.renewedAtMs > b.renewedAtMs ? a : b));
        log?.(`${elapsed().toFixed(0).padStart(5)} s  ${name}`);
        await fault({ env, leader, replicas, random });
        state.faults++;
      }
    } while (elapsed() < seconds);
  };
  const act = async (): Promise<void> => {
    while (!state.isOver) {
      await world.act();
      await witness.checkTaints(world);
      await sleep(400);
    }
  };
  await Promise.all([inject().finally(() => (state.isOver = true)), act()]);
  return state.faults;
}

async function untilSettled(world: World, timeoutMs: number): Promise<string[]> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const unsettled = await patiently(() => findUnsettled(world));
    if (unsettled.length === 0 || performance.now() > deadline) return unsettled;
    await sleep(500);
  }
}
