import { sleep } from '@keelson/core';
import { createScope } from '@keelson/core/toolkit';
import { simulateNodes, startFaultProxy, startTestEnv } from '@keelson/testenv';
import { operator as cloneSets } from '../../examples/cloneset-controller/src/operator.ts';
import { operator as nodeMaintenance } from '../../examples/node-maintenance-operator/src/operator.ts';
import { installOperator } from '../support/install-operator.ts';
import { type Findings, growthOf, Witness } from './checks.ts';
import { findUnsettled } from './convergence.ts';
import { ENDS_PROCESSES, FAULTS, type Targets } from './faults.ts';
import { Ledgers } from './ledgers.ts';
import { Operations } from './operations.ts';
import { Random } from './random.ts';
import { Replica } from './replica.ts';
import { Roll } from './roll.ts';
import { sabotage } from './sabotage.ts';
import { NODES, withRetries, POOL, poolNode, World } from './world.ts';

export interface SoakOptions {
  seed: string;
  /** Faults come in rounds of each kind once. No round starts after this long. */
  seconds: number;
  /** Rounds also go on until this many operations have been made, and the ledger writers do not pause. */
  operations?: number;
  /** No round starts after this long, even if `operations` is not reached. */
  maxSeconds?: number;
  /** In place of faults, break every promise on purpose. */
  sabotage?: boolean;
  log?: (line: string) => void;
}

export interface SoakResult {
  findings: Findings;
  /** What happened, so that a run in which nothing did cannot pass for a good one. */
  counts: {
    operations: Operations;
    faults: number;
    rolls: number;
    resumedRolls: number;
    replacedNodes: number;
    drainedReports: number;
    ledgerWrites: number;
    evictions: number;
    adoptions: number;
    processes: number;
    heapGrowthMb: number;
    socketGrowth: number;
  };
}

const OPERATORS = [nodeMaintenance, cloneSets];
const CONVERGENCE_MS = 180_000;
const SABOTAGE_SAMPLES = 15;

/** Runs both example operators, two replicas each, a roll and some writers under seeded faults. The seed fixes the choices, not the timing. */
export async function soak(options: SoakOptions): Promise<SoakResult> {
  const env = await startTestEnv({ controllerManager: true, scheduler: true });
  const ledgerProxy = await startFaultProxy(env);
  const scope = createScope();
  const replicas: Replica[] = [];
  try {
    const nodes = await simulateNodes(env.client, {
      nodes: [...NODES, ...POOL.map(poolNode)],
      readyAfterMs: 300,
      terminateAfterMs: 200,
      signal: scope.signal,
    });
    for (const operator of OPERATORS) await installOperator(env, operator);
    for (const operator of [...OPERATORS, ...OPERATORS])
      replicas.push(await Replica.start(env, operator.name, options.sabotage === true));
    const world = new World(env.client, new Random(`${options.seed}/world`));
    await world.populate();
    await world.toggleMaintenance('n6');
    const unsettled = await untilSettled(world, CONVERGENCE_MS);
    if (unsettled.length > 0) throw new Error(`The cluster did not come up: ${unsettled.join('; ')}`);

    const witness = new Witness(env.client);
    const following = witness.follow(scope.signal);
    while (!witness.isSynced) await Promise.race([following, sleep(50)]);
    const roll = await Roll.start(env, nodes, witness);
    replicas.push(roll.replica);
    const operations = new Operations();
    for (const { program, proxy } of replicas) operations.follow(program.name, proxy);
    operations.follow('ledgers', ledgerProxy);
    const proxies = [...replicas.map(({ proxy }) => proxy), ledgerProxy];
    const ledgers = new Ledgers(ledgerProxy.client, witness.findings.writes);
    const writing = createScope(scope);
    const written = ledgers.run(options.seed, options.operations ? 'flatOut' : 'steady', writing.signal);

    let faults = 0;
    if (options.sabotage) {
      while (!replicas.flatMap(({ lives }) => lives).some(({ length }) => length >= SABOTAGE_SAMPLES))
        await sleep(200);
      await sabotage(world, replicas);
    } else {
      faults = await disturb({ env, roll, proxies, replicas, world, witness, operations }, options);
    }
    options.log?.('Waiting for everything to converge');
    writing.close();
    await Promise.all([written, ...proxies.map((proxy) => proxy.clear())]);
    await roll.end(options.sabotage ? 0 : CONVERGENCE_MS);
    for (const problem of await untilSettled(world, options.sabotage ? 5000 : CONVERGENCE_MS))
      witness.findings.convergence.add(problem);
    await witness.checkTaints(world);
    await ledgers.checkStored(env.client);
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
        operations,
        faults,
        rolls: roll.finished,
        resumedRolls: roll.resumed,
        replacedNodes: roll.replaced,
        drainedReports: witness.drainedReports,
        ledgerWrites: ledgers.writes,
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
    await ledgerProxy.stop();
    await env.stop();
  }
}

/** Injects faults while people keep changing the cluster. Resolves to the number of faults. */
async function disturb(
  {
    replicas,
    world,
    witness,
    operations,
    ...targets
  }: Targets & { replicas: Replica[]; world: World; witness: Witness; operations: Operations },
  { seed, seconds, operations: wanted = 0, maxSeconds = Infinity, log }: SoakOptions,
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
          .filter(({ program }) => program.name === operator.name)
          .reduce((a, b) => (a.renewedAtMs > b.renewedAtMs ? a : b));
        log?.(
          `${elapsed().toFixed(0).padStart(5)} s ${String(operations.total).padStart(7)} operations  ${name}`,
        );
        await fault({ ...targets, leader, random });
        state.faults++;
      }
    } while (elapsed() < maxSeconds && (elapsed() < seconds || operations.total < wanted));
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
    const unsettled = await withRetries(() => findUnsettled(world));
    if (unsettled.length === 0 || performance.now() > deadline) return unsettled;
    await sleep(500);
  }
}
