import type { V1Node } from '@kubernetes/client-node';
import { keyOf, mapConcurrently } from '@keelson/core';
import { messageOf, shortList, withDeadline } from '@keelson/core/toolkit';
import { taintingRun } from '../facts/run-marks.ts';
import type { NodeResult } from './fleet-report.ts';
import type { FleetContext } from './node-job.ts';
import { isMember } from './run-record.ts';
import { ownProgress } from './standing.ts';

const CONCURRENT_WRITES = 10;

/** Keeps evicted pods off the nodes that are still to come: by a taint or, with `cordonFirst`, by a cordon. */
export class Reservations {
  readonly #fleet: FleetContext;
  readonly #reserved = new Map<string, V1Node>();

  constructor(fleet: FleetContext) {
    this.#fleet = fleet;
  }

  async reserve(names: readonly string[]): Promise<void> {
    const { options, record, signal, view, writer } = this.#fleet;
    const reserveOne = async (name: string): Promise<void> => {
      const node = view.get(name);
      if (!isMember(record.nodes.get(name), node) || ownProgress(node, this.#fleet)) return;
      if (options.cordonFirst && node.spec?.unschedulable) return;
      this.#reserved.set(name, node);
      view.expect(
        await (options.cordonFirst ? writer.cordon(node, undefined, signal) : writer.taint(node, signal)),
      );
    };
    await mapConcurrently(names, reserveOne, { concurrency: CONCURRENT_WRITES, signal });
  }

  /**
   * Removes the run's taints, also those of an earlier call. With `rollback`, it lifts the cordons of nodes that
   * were not drained. It runs after an abort too, so it has its own deadline. Resolves to its errors.
   */
  async release(results: readonly NodeResult[], timeoutMs: number): Promise<Error[]> {
    const { options, record, view, writer } = this.#fleet;
    const { cordonFirst, rollback } = options;
    const steps = new Map<V1Node, (signal: AbortSignal) => Promise<unknown>>();
    for (const { node: name, outcome, skipped, failedIn } of results) {
      // A node's cordon removed its taint.
      if (outcome === 'drained' && !skipped) continue;
      const reserved = this.#reserved.get(name);
      const node = reserved ?? view.get(name);
      if (!node) continue;
      const isUndrained = [undefined, 'checking', 'draining'].includes(failedIn);
      if (reserved && cordonFirst && rollback && isUndrained)
        steps.set(node, (signal) => writer.uncordon(node, undefined, signal));
      else if ((reserved && !cordonFirst) || taintingRun(node) === record.id)
        steps.set(node, (signal) => writer.untaint(node, signal));
    }
    const failures = new Map<string, unknown>();
    await withDeadline({ timeoutMs }, (signal) =>
      mapConcurrently(
        [...steps],
        ([node, step]) => step(signal).catch((error) => failures.set(keyOf(node).name, error)),
        {
          concurrency: CONCURRENT_WRITES,
        },
      ),
    );
    if (failures.size === 0) return [];
    const [cause] = failures.values();
    const nodes = shortList([...failures.keys()]);
    const message = `Could not remove the run's marks from ${nodes}: ${messageOf(cause)}. Run it again, or give it up.`;
    return [new Error(message, { cause })];
  }
}
