import { simulateNodes, startTestEnv } from '@keelson/testenv';
import { timeAgainstFloor } from '../fleet/against-floor.ts';
import { countEvictions } from '../fleet/one-budget.ts';
import { countMoves } from '../fleet/pod-moves.ts';
import { report } from '../harness/report.ts';

let env = await startTestEnv();
report(await timeAgainstFloor(env));
await env.stop();

env = await startTestEnv({ controllerManager: true, scheduler: true });
const simulation = await simulateNodes(env.client);
report(await countMoves(env, simulation));
report(await countEvictions(env, simulation));
await simulation.stop();
await env.stop();
