import { type KubeClient, mapConcurrently, messageOf, Nodes, keyOf } from '@keelson/core';
import {
  DrainError,
  drainNode,
  drainNodes,
  DrainNodesError,
  type FleetReport,
  planDrain,
} from '@keelson/drain';
import type { Command } from './flags.ts';
import { showProgress } from './progress.ts';
import { formatPlan, withFlagNames } from './wording.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, blocked: 3, interrupted: 130 } as const;

/** Resolves to the exit code. */
export async function run(client: KubeClient, command: Command, signal: AbortSignal): Promise<number> {
  const nodes = await findNodes(client, command, signal);
  return command.plan ? plan(client, nodes, command, signal) : drain(client, nodes, command, signal);
}

/** To the library a missing node is drained. On a command line it is more likely a typo. */
async function findNodes(
  client: KubeClient,
  { nodes, selector }: Command,
  signal: AbortSignal,
): Promise<string[]> {
  const found =
    selector === undefined
      ? await mapConcurrently([...new Set(nodes)], (name) => client.get(Nodes, { name }, { signal }), {
          concurrency: 10,
        })
      : (await client.list(Nodes, { labelSelector: selector, signal })).items;
  if (found.length === 0) throw new Error('No node matches --selector.');
  return found.map((node) => keyOf(node).name);
}

async function plan(
  client: KubeClient,
  nodes: string[],
  { options, json }: Command,
  signal: AbortSignal,
): Promise<number> {
  const plans = await mapConcurrently(nodes, (node) => planDrain(client, node, { ...options, signal }), {
    concurrency: 5,
  });
  process.stdout.write(json ? `${JSON.stringify({ plans }, null, 2)}\n` : plans.map(formatPlan).join('\n'));
  return plans.some(({ verdict }) => verdict === 'blocked') ? EXIT.blocked : EXIT.done;
}

async function drain(
  client: KubeClient,
  nodes: string[],
  command: Command,
  signal: AbortSignal,
): Promise<number> {
  const { json, maxUnavailable } = command;
  const options = {
    ...command.options,
    signal,
    onProgress: showProgress(json ? process.stderr : process.stdout),
  };
  const print = (report: FleetReport): void => {
    if (json) process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
  };
  const [node = ''] = nodes;
  try {
    // One node needs no right to watch the others.
    if (nodes.length > 1)
      print(await drainNodes(client, nodes, { ...options, maxUnavailable, keepCordoned: true }));
    else print({ nodes: [{ node, outcome: 'drained', report: await drainNode(client, node, options) }] });
    return EXIT.done;
  } catch (error) {
    if (error instanceof DrainNodesError) print(error.report);
    else if (error instanceof DrainError)
      print({ nodes: [{ node, outcome: 'failed', report: error.report, message: error.message }] });
    else throw error;
    process.stderr.write(`${withFlagNames(messageOf(error))}\n`);
    const errors: unknown[] = error instanceof DrainNodesError ? error.errors : [error];
    return errors.every(isBlocked) ? EXIT.blocked : EXIT.failed;
  }
}

/** Blocked: the cluster's own rules are in the way, so running the same command again will not help. */
function isBlocked(error: unknown): boolean {
  if (!(error instanceof DrainError)) return false;
  if (error.reason === 'timeout') return error.report.pods.some(({ budgets }) => budgets.length > 0);
  return ['refused', 'returning', 'replacement-not-ready'].includes(error.reason);
}
