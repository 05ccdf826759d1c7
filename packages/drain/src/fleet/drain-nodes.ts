import type { V1Node } from '@kubernetes/client-node';
import { checkDuration, createScope, keyOf, messageOf, Nodes, quote, untilAborted } from '@keelson/core';
import { DrainError } from '../drain-error.ts';
import { drainNode } from '../drain-node.ts';
import { LiveSet } from '../live/live-set.ts';
import { Notifier } from '../live/notifier.ts';
import { readiness } from '../node/cordon.ts';
import {
  checkDrainOptions,
  checkNodeName,
  checkSwitch,
  type DrainClient,
  type DrainOptions,
} from '../options.ts';
import type { DrainReport } from '../report.ts';
import { DrainNodesError, type FleetReport, type NodeResult } from './fleet-report.ts';
import { countPlaces, Places } from './places.ts';
import { returnNode } from './return-node.ts';

export interface DrainNodesOptions extends DrainOptions {
  /** How many of the named nodes may be out at once: a number, or a percentage such as `'10%'` (rounded down, at least 1). */
  maxUnavailable: number | string;
  /** Runs on each drained node while it is still cordoned: reboot it, or replace it. If it throws, the node has failed. */
  onDrained?:
    | ((nodeName: string, context: { report: DrainReport; signal: AbortSignal }) => unknown)
    | undefined;
  /** For decommissioning: nodes stay cordoned, and a node's place is free once it is drained. */
  keepCordoned?: boolean | undefined;
  /** `stop` (the default) starts no more nodes after a failure; `continue` goes on while places remain. */
  onFailure?: 'stop' | 'continue' | undefined;
  /** How long to wait for a node to be Ready again, or for a free place. Default: `timeoutMs`, or else 600,000. */
  recoveryTimeoutMs?: number | undefined;
}

/**
 * Drains nodes so that at most `maxUnavailable` of them are out at once. Failed, NotReady and already cordoned nodes
 * count. Each node is drained (`timeoutMs` is per node), handed to `onDrained`, uncordoned and awaited Ready.
 * It rejects with a `DrainNodesError` unless every node was drained, or with `signal.reason`.
 */
export async function drainNodes(
  client: DrainClient,
  nodeNames: readonly string[],
  options: DrainNodesOptions,
): Promise<FleetReport> {
  if (!Array.isArray(nodeNames)) throw new TypeError(`nodeNames must be a list, but is ${quote(nodeNames)}.`);
  nodeNames.forEach(checkNodeName);
  countPlaces(options?.maxUnavailable, 1);
  checkDrainOptions(options);
  checkDuration('recoveryTimeoutMs', options.recoveryTimeoutMs);
  checkSwitch('keepCordoned', options.keepCordoned);
  if (options.onDrained !== undefined && typeof options.onDrained !== 'function')
    throw new TypeError(`onDrained must be a function, but is ${quote(options.onDrained)}.`);
  if (!['stop', 'continue'].includes(options.onFailure ?? 'stop')) {
    throw new TypeError(`onFailure must be "stop" or "continue", but is ${quote(options.onFailure)}.`);
  }
  const scope = createScope({ signal: options.signal });
  const fleet = new Fleet(client, nodeNames, options, scope.signal);
  try {
    return await fleet.run();
  } finally {
    scope.close();
    await fleet.settled();
  }
}

class Fleet {
  readonly #client: DrainClient;
  readonly #options: DrainNodesOptions;
  readonly #signal: AbortSignal;
  readonly #recoveryTimeoutMs: number;
  readonly #results: Map<string, NodeResult>;
  readonly #errors: unknown[] = [];
  readonly #jobs: Promise<void>[] = [];
  readonly #changes = new Notifier();
  readonly #nodes: LiveSet<V1Node>;
  #places: Places | undefined;

  constructor(
    client: DrainClient,
    names: readonly string[],
    options: DrainNodesOptions,
    signal: AbortSignal,
  ) {
    this.#client = client;
    this.#options = options;
    this.#signal = signal;
    this.#recoveryTimeoutMs = options.recoveryTimeoutMs ?? options.timeoutMs ?? 600_000;
    this.#results = new Map(names.map((node) => [node, { node, outcome: 'not-started' }]));
    this.#nodes = new LiveSet(client, Nodes, {
      signal,
      transform: slim,
      onChange: (event) => {
        if (event && 'object' in event) this.#see(keyOf(event.object).name);
        this.#changes.notify();
      },
    });
  }

  async run(): Promise<FleetReport> {
    await this.#within(() => this.#nodes.isSynced(), this.#recoveryTimeoutMs);
    if (!this.#nodes.isSynced())
      throw new Error('Could not list the nodes in time. Check that the API server is reachable.');
    const names = [...this.#results.keys()];
    // Names of nodes that do not exist must not raise a percentage.
    const existing = names.filter((name) => this.#nodes.objects.has(name)).length;
    const places = new Places(names, countPlaces(this.#options.maxUnavailable, existing));
    this.#places = places;
    for (const name of names) this.#see(name);

    let stalledBy: string[] = [];
    // Blind, it cannot count the nodes that are out. Those that are running finish, as they may be rebooting.
    const mustStop = (): boolean =>
      this.#nodes.failure !== undefined ||
      (this.#errors.length > 0 && this.#options.onFailure !== 'continue');
    while (places.pending > 0 && !mustStop()) {
      this.#signal.throwIfAborted();
      const next = places.peek();
      if (next !== undefined) {
        places.start(next);
        this.#jobs.push(this.#cycle(next, places));
        continue;
      }
      const { running, isExhausted } = places;
      const hasMoved = (): boolean => mustStop() || places.peek() !== undefined || places.running !== running;
      if (await this.#within(hasMoved, running > 0 ? Infinity : isExhausted ? 0 : this.#recoveryTimeoutMs))
        continue;
      stalledBy = places.out;
      break;
    }
    await this.settled();
    this.#signal.throwIfAborted();
    const report = { nodes: [...this.#results.values()] };
    if (report.nodes.every(({ outcome }) => outcome === 'drained')) return report;
    const { failure } = this.#nodes;
    throw new DrainNodesError([...this.#errors, ...(failure ? [failure] : [])], report, stalledBy);
  }

  async settled(): Promise<void> {
    await Promise.all(this.#jobs);
  }

  #see(name: string): void {
    if (!this.#results.has(name)) return;
    const node = this.#nodes.objects.get(name);
    this.#places?.see(
      name,
      node !== undefined && (Boolean(node.spec?.unschedulable) || readiness(node) !== 'True'),
    );
  }

  /** Whether the condition came true in time. */
  async #within(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    const scope = createScope({ signal: this.#signal, timeoutMs });
    try {
      await this.#changes.until(condition, scope.signal);
      return true;
    } catch (error) {
      if (scope.timedOut) return false;
      throw error;
    } finally {
      scope.close();
    }
  }

  async #cycle(node: string, places: Places): Promise<void> {
    const { onDrained, keepCordoned } = this.#options;
    const signal = this.#signal;
    const before = this.#nodes.objects.get(node);
    let report: DrainReport | undefined;
    try {
      report = await drainNode(this.#client, node, { ...this.#options, signal });
      if (!report.nodeDeleted)
        await untilAborted(Promise.resolve(onDrained?.(node, { report, signal })), signal);
      // A node that was not Ready before is not waited for, but it keeps its place.
      const waitForReady = before !== undefined && readiness(before) === 'True';
      if (!keepCordoned)
        await returnNode(this.#client, node, { signal, timeoutMs: this.#recoveryTimeoutMs, waitForReady });
      this.#results.set(node, { node, outcome: 'drained', report });
      places.finish(node, keepCordoned ? 'retired' : 'returned');
    } catch (error) {
      report ??= error instanceof DrainError ? error.report : undefined;
      this.#errors.push(error);
      this.#results.set(node, {
        node,
        outcome: 'failed',
        ...(report && { report }),
        message: messageOf(error),
      });
      places.finish(node, 'failed');
    }
    this.#changes.notify();
  }
}

/** Every node of the cluster is watched, and a whole one lists its images. */
function slim({ metadata, spec, status }: V1Node): V1Node {
  const { name = '', uid = '', resourceVersion = '' } = metadata ?? {};
  return {
    metadata: { name, uid, resourceVersion },
    spec: { unschedulable: spec?.unschedulable ?? false },
    status: { conditions: status?.conditions?.filter(({ type }) => type === 'Ready') ?? [] },
  };
}
